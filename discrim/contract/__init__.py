"""What all classifiers share: prediction, decisions, leave-one-out and refitting."""
