"""See a model go into TVM, and describe it so that reprokit can cut it without importing any framework."""
