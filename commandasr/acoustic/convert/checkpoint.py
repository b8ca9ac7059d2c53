"""A Transformers checkpoint folder, read one array at a time."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    prefix: str = ""

    def json(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes())

    def __truediv__(self, module: str) -> "Checkpoint":
        return Checkpoint(self.folder, f"{self.prefix}{module}.")

    def __getitem__(self, name: str) -> np.ndarray:
        # Opened anew for each array: a mapping that stays open keeps every page it has read resident.
        with safe_open(self.folder / "model.safetensors", "numpy") as tensors:
            return tensors.get_tensor(self.prefix + name).astype(np.float32, copy=False)

    def __contains__(self, name: str) -> bool:
        with safe_open(self.folder / "model.safetensors", "numpy") as tensors:
            return self.prefix + name in set(tensors.keys())

    def affine(self, *modules: str) -> tuple[np.ndarray, np.ndarray]:
        """The weight and the bias of a module, or of several stacked into one."""
        weight = np.concatenate([self[f"{name}.weight"] for name in modules])
        if f"{modules[0]}.bias" not in self:
            return weight, np.zeros(len(weight), np.float32)
        return weight, np.concatenate([self[f"{name}.bias"] for name in modules])
