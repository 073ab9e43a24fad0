"""The PC's work: data sets, training, float reference, evaluation, board link."""
