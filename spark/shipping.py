"""The code that goes to the executors."""
import glob
import os
import re
import zipfile

NEEDED = (".js", ".mjs", ".cjs", ".wasm", ".json", "TSCharacters.txt")


def zip_package(package, libraries, archive):
    roots = {"dist": os.path.join(package, "dist"), **{f"node_modules/{name}": root for name, root in libraries.items()}}
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as code:
        code.write(os.path.join(package, "package.json"), "package.json")
        for place, root in roots.items():
            for folder, _, names in os.walk(root):
                for path in (os.path.join(folder, name) for name in names if name.endswith(NEEDED)):
                    code.write(path, os.path.join(place, os.path.relpath(path, root)))


def compile_java(java, jar):
    """Compiles the Java beside this file into a jar, and returns a `Driver`.

    Janino, which every Spark carries, compiles it against that very Spark, Scala and Java. It takes one text,
    and knows neither lambdas nor generics.
    """
    text = ""
    for path in sorted(glob.glob(os.path.join(glob.escape(os.path.dirname(__file__)), "*.java"))):
        with open(path, encoding="utf-8") as source:
            text += source.read()
    heading = re.compile(r"^(?:package|import) .*;$", re.M)
    compiler = java.org.codehaus.janino.SimpleCompiler()
    compiler.cook("\n".join(dict.fromkeys(heading.findall(text))) + heading.sub("", text))
    loader = compiler.getClassLoader()
    # The Janino of Spark 3.3 has no other way to give its classes up.
    classes = loader.getClass().getDeclaredField("classes")
    classes.setAccessible(True)
    with zipfile.ZipFile(jar, "w") as archive:
        for name, code in classes.get(loader).items():
            archive.writestr(name.replace(".", "/") + ".class", bytes(code))
    return loader.loadClass("citytrace.Driver").newInstance()
