// A test's process must not outlast the runner, since all that it has started lasts as long as it does.
process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));
