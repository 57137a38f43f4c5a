"""GaitGraph (Teepe et al., ICIP 2021): ResGCN-N39-R8 with a 128-d output."""

from collections.abc import Mapping

from torch import Tensor, nn
from torch.nn import functional

from passerby_models.gait.networks.resgcn import ResGcn
from passerby_models.gait.networks.skeletons import maps_of

# Our walks in the pixels of CASIA-B, on which the authors trained: their checkpoint's input statistics give the
# mean joint, and a spread in y that is 100 px from shoulder to ankle.
CASIA_SIZE_PX = 100.0
CASIA_HIPS_PX = (165.0, 116.0)


class GaitGraph(ResGcn):
    def __init__(self) -> None:
        super().__init__(branches=1, branch_widths=(3, 64, 64, 32), main_widths=(128, 128, 256, 256))
        self.fcn = nn.Linear(256, 128)
        nn.init.normal_(self.fcn.weight, std=0.06)  # the authors' 0.001 is overwritten by the optimiser's first steps
        nn.init.zeros_(self.fcn.bias)
        # Ours: the pooled features are all positive, and centring them lets a short run learn. Untrained, it is
        # the identity; trained, it is one more linear map before `fcn`.
        self.neck = nn.BatchNorm1d(256, eps=1e-7, affine=False)

    def load_published(self, tensors: Mapping[str, Tensor]) -> None:
        self.load_state_dict({**self.neck.state_dict(prefix="neck."), **tensors})

    def embed(self, poses: Tensor) -> Tensor:
        """The published model: [B, 3, T, 17] of x and y in CASIA-B's pixels and confidence, to unit vectors."""
        return functional.normalize(self.fcn(self.neck(self.extract([poses]).mean(dim=(2, 3)))))

    def forward(self, walks: Tensor) -> Tensor:
        scale, shift = walks.new_tensor([(CASIA_SIZE_PX, CASIA_SIZE_PX, 1), (*CASIA_HIPS_PX, 0)])[..., None, None]
        return self.embed(maps_of(walks) * scale + shift)
