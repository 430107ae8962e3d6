"""From a whole model to the operator, kernel and pass that its failure comes down to."""
