"""PiT (Zang et al., IEEE TII 2022): a ViT-B/16 whose last block reads the picture whole, and divided three ways."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import gelu, interpolate, scaled_dot_product_attention

WIDTH, DEPTH, HEAD = 768, 12, 64
PATCH, STRIDE = 16, 12
LEVELS = ((1, 1), (3, 1), (1, 2), (3, 2))  # divisions down and across
PARTS = sum(down * across for down, across in LEVELS)
EPSILON = 1e-12  # of the published layer norms

_PUBLISHED = {  # our name for each layer of a block, and the hub's
    "before": "layernorm_before",
    "query": "attention.attention.query",
    "key": "attention.attention.key",
    "value": "attention.attention.value",
    "mix": "attention.output.dense",
    "after": "layernorm_after",
    "up": "intermediate.dense",
    "down": "output.dense",
}


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.before, self.after = nn.LayerNorm(width, EPSILON), nn.LayerNorm(width, EPSILON)
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width) for _ in range(4))
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, tokens: Tensor, groups: Tensor | None = None) -> Tensor:
        """[N, L, C] to the same. Given [G, L] flags, to [N, G, C]: the class token, had it seen only each group."""
        normed, asking = self.before(tokens), slice(None) if groups is None else [0] * len(groups)
        sides = self.query(normed[:, asking]), self.key(normed), self.value(normed)
        query, key, value = (side.reshape(*side.shape[:2], -1, HEAD).transpose(1, 2) for side in sides)
        heard = scaled_dot_product_attention(query, key, value, groups)
        tokens = tokens[:, asking] + self.mix(heard.transpose(1, 2).flatten(2))
        return tokens + self.down(gelu(self.up(self.after(tokens))))


class Pit(nn.Module):
    """[N, 3, H, W] to [N, 9216]. A clip's vector is the mean of its frames'."""

    def __init__(self, size_hw: tuple[int, int], width: int = WIDTH, depth: int = DEPTH) -> None:
        super().__init__()
        self.grid = tuple((side - PATCH) // STRIDE + 1 for side in size_hw)
        self.patches = nn.Conv2d(3, width, PATCH, STRIDE)
        self.first = nn.Parameter(torch.zeros(1, 1, width))  # the class token, with its position added
        self.positions = nn.Parameter(torch.zeros(1, width, *self.grid))
        self.blocks = nn.Sequential(*(Block(width) for _ in range(depth - 1)))
        self.levels = nn.ModuleList(Block(width) for _ in LEVELS)
        self.norms = nn.ModuleList(nn.LayerNorm(width, EPSILON) for _ in LEVELS)

    def start_from(self, path: Path) -> None:
        """Each level starts as a copy of the ViT's last block."""
        vit = {name.removeprefix("vit."): tensor for name, tensor in load_file(path).items()}
        first, places = vit["embeddings.position_embeddings"].tensor_split([1], 1)
        square = places.transpose(1, 2).unflatten(2, (round(places.shape[1] ** 0.5), -1))
        layers = {"patches": "embeddings.patch_embeddings.projection"}
        layers |= {f"norms.{level}": "layernorm" for level in range(len(LEVELS))}
        blocks = {f"blocks.{number}": number for number in range(len(self.blocks))}
        blocks |= {f"levels.{level}": len(self.blocks) for level in range(len(LEVELS))}
        for block, number in blocks.items():
            layers |= {f"{block}.{ours}": f"encoder.layer.{number}.{theirs}" for ours, theirs in _PUBLISHED.items()}
        state = {
            f"{ours}.{kind}": vit[f"{theirs}.{kind}"] for ours, theirs in layers.items() for kind in ("weight", "bias")
        }
        state["first"] = vit["embeddings.cls_token"] + first
        state["positions"] = interpolate(square, self.grid, mode="bilinear")
        self.load_state_dict(state)

    def forward(self, images: Tensor) -> Tensor:
        patches = (self.patches(images) + self.positions).flatten(2).transpose(1, 2)
        tokens = self.blocks(torch.cat([self.first.expand(images.shape[0], -1, -1), patches], 1))
        levels = zip(LEVELS, self.levels, self.norms, strict=True)
        parts = [norm(block(tokens, self._groups(*level).to(tokens.device))) for level, block, norm in levels]
        return torch.cat(parts, 1).flatten(1)

    def _groups(self, down: int, across: int) -> Tensor:
        places = 1 + np.arange(np.prod(self.grid)).reshape(self.grid)
        groups = [group for band in np.array_split(places, down) for group in np.array_split(band, across, 1)]
        return torch.from_numpy(np.array([np.isin(np.arange(places.size + 1), [0, *group.flat]) for group in groups]))
