package setup

// RuntimeNamed returns the runtime that a run with that spelling would have.
func RuntimeNamed(name string) Name { return knownName(name, runtimes) }

// BackendNamed returns the backend that a run with that spelling would have.
func BackendNamed(name string) Name { return knownName(name, backends) }
