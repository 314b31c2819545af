"""Service logic and actions in Python, for a package's python/ folder."""

from .callbacks import action, create, delete, post_modification, pre_modification
from .context import Action, Service, ServiceError
from .data import Data

__all__ = [
    "Action",
    "Data",
    "Service",
    "ServiceError",
    "action",
    "create",
    "delete",
    "post_modification",
    "pre_modification",
]
