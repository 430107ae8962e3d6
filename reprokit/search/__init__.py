"""Search algorithms. They use no I/O, no clock and no TVM, so they can be tested on their own."""
