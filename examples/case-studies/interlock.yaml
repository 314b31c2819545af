# A workspace to copy. See README.md.
simulated: false
