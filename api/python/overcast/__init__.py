"""Client for the Overcast render server: scenes in, numpy arrays out."""

from .client import Client
from .comparing import Comparison
from .errors import OvercastError
from .mesh import mesh_glb
from .replies import Asset, Frame

__all__ = ["Asset", "Client", "Comparison", "Frame", "OvercastError", "mesh_glb"]
