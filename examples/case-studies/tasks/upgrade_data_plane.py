"""Loads a new data-plane program, with the traffic moved away meanwhile: SWITCHES PROGRAM."""

import sys

from interlock import Network, f_drain, f_load_data_plane, f_undrain

switches = Network(sys.argv[1])
switches.apply(f_drain, quiet=True)
switches.set("data_plane", sys.argv[2])
switches.apply(f_load_data_plane)
switches.apply(f_undrain)
