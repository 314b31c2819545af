# The target `paper`, but copying only the words that a header takes up.
extends: paper
copy_bytes: 8
