"""Runs stages, and hands their records over as files."""
import base64


class Stages:
    def __init__(self, context, driver):
        self.context = context
        self.driver = driver
        self.held = {}

    def cores(self):
        return self.context.defaultParallelism

    def map(self, stage, tasks, scans):
        """Runs so many tasks that fetch their own input, and then one for each part of the scans."""
        inputs = [self.driver.emptyTasks(tasks)] if tasks else []
        self.held[stage] = self.driver.run(stage, self.driver.joined(inputs + [self.held[scan] for scan in scans]))

    def group(self, stage, inputs, tasks):
        self.held[stage] = self.driver.run(stage, self.driver.dealt(self._picked(inputs, False), tasks))

    def save_reports(self, path):
        self.driver.saveReports(path)

    def save_sorted(self, inputs, path):
        self.driver.saveSorted(self._picked(inputs, True), path)

    def sort(self, name, inputs, parts):
        """Returns how many parts it made."""
        self.held[name] = self.driver.sorted(self._picked(inputs, True), parts)
        return self.held[name].getNumPartitions()

    def save_part(self, name, part, path, skip=0, most=2**31 - 1):
        self.driver.savePart(self.held[name], part, skip, most, path)

    def release(self, name):
        # What was made from it can still make it again.
        self.held[name].unpersist(False)

    def _picked(self, inputs, sorts):
        return self.driver.joined([
            self.driver.pick(self.held[one["stage"]], one["output"], number, base64.b64decode(one["targets"]), sorts)
            for number, one in enumerate(inputs)
        ])
