"""From text to a failure, and what makes two failures the same. Nothing here runs or reads anything."""
