"""A program that loads an extension and writes its stub: MODULE LIBRARY FUNCTION STUB."""

import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path


def main(name: str, library: str, function: str, stub: str) -> None:
    # The plugin's modules must not hide those that the extension imports.
    here = Path(__file__).resolve().parent
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != here]
    # Importing the package around it would need the project's dependencies, which a build lacks.
    loader = ExtensionFileLoader(name, library)
    module = module_from_spec(ModuleSpec(name, loader, origin=library))
    loader.exec_module(module)
    text = getattr(module, function)(module)
    Path(stub).write_bytes(text.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
