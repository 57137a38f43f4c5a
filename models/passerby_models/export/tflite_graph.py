"""Run a TensorFlow Lite graph in PyTorch, so that it exports like any other module.

Only the operators of MediaPipe's SSD and BlazePose are known. Maps are kept channels first.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tflite
import torch
from torch import Tensor, nn
from torch.nn import functional

ACTIVATIONS: dict[int, Callable[[Tensor], Tensor]] = {
    tflite.ActivationFunctionType.NONE: lambda maps: maps,
    tflite.ActivationFunctionType.RELU: functional.relu,
    tflite.ActivationFunctionType.RELU6: functional.relu6,
}
TYPES = {
    tflite.TensorType.FLOAT16: np.float16,
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.INT32: np.int32,
}


def _options(operator: Any, kind: type) -> Any:
    options, table = kind(), operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    return options


class TfliteGraph(nn.Module):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._file = tflite.Model.GetRootAs(path.read_bytes())
        self._graph = self._file.Subgraphs(0)
        self._makers = {op.Outputs(0): op for op in map(self._graph.Operators, range(self._graph.OperatorsLength()))}

    def forward(self, images: Tensor, wanted: Sequence[int]) -> list[Tensor]:
        """Compute the tensors with these numbers, and only what they need."""
        known = {self._graph.Inputs(0): images}

        def value(number: int) -> Tensor:
            if number not in known:
                operator = self._makers.get(number)
                if operator is None:
                    known[number] = self._constant(number)
                else:
                    known[number] = self._compute(operator, [value(int(i)) for i in operator.InputsAsNumpy()])
            return known[number]

        return [value(number) for number in wanted]

    def output(self, position: int) -> int:
        return int(self._graph.Outputs(position))

    def last_maps(self, number: int) -> list[int]:
        """The convolution outputs that are reshaped and joined into this tensor."""
        operator = self._makers[number]
        if self._name(operator) == "RESHAPE":
            return self.last_maps(operator.Inputs(0))
        if self._name(operator) == "CONCATENATION":
            return [found for part in operator.InputsAsNumpy() for found in self.last_maps(int(part))]
        return [number]

    def _name(self, operator: Any) -> str:
        return tflite.opcode2name(self._file.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())

    def _shape(self, number: int) -> list[int]:
        return self._graph.Tensors(number).ShapeAsNumpy().tolist()

    def _constant(self, number: int) -> Tensor:
        tensor = self._graph.Tensors(number)
        data = self._file.Buffers(tensor.Buffer()).DataAsNumpy().view(TYPES[tensor.Type()])
        return torch.from_numpy(data.astype(np.float32).reshape(self._shape(number)))

    def _compute(self, operator: Any, inputs: list[Tensor]) -> Tensor:
        match self._name(operator):
            case "DEQUANTIZE":
                return inputs[0]
            case "CONV_2D":
                options = _options(operator, tflite.Conv2DOptions)
                return self._convolve(operator, options, inputs[0], inputs[1].permute(0, 3, 1, 2), inputs[2], 1)
            case "DEPTHWISE_CONV_2D":
                options, kernel = _options(operator, tflite.DepthwiseConv2DOptions), inputs[1].permute(3, 0, 1, 2)
                return self._convolve(operator, options, inputs[0], kernel, inputs[2], len(kernel))
            case "ADD":
                return ACTIVATIONS[_options(operator, tflite.AddOptions).FusedActivationFunction()](
                    inputs[0] + inputs[1]
                )
            case "PAD":
                _, rows, columns, channels = inputs[1].int().tolist()
                return functional.pad(inputs[0], [*columns, *rows, *channels])
            case "MAX_POOL_2D":
                options = _options(operator, tflite.Pool2DOptions)
                return functional.max_pool2d(inputs[0], options.FilterHeight(), options.StrideH())
            case "RESIZE_BILINEAR":
                return functional.interpolate(inputs[0], inputs[1].int().tolist(), mode="bilinear")
            case name:
                raise NotImplementedError(f"TensorFlow Lite operator {name}")

    def _convolve(self, operator: Any, options: Any, maps: Tensor, kernel: Tensor, bias: Tensor, groups: int) -> Tensor:
        # The padding is that of the published input size, so that other sizes see the same geometry.
        before, after = self._shape(operator.Inputs(0))[1], self._shape(operator.Outputs(0))[1]
        total = max((after - 1) * options.StrideH() + self._shape(operator.Inputs(1))[1] - before, 0)
        if total % 2:  # the spare trailing row is read only by a side of odd length, which else could shrink to nothing
            maps, total = functional.pad(maps, [total // 2, total // 2 + options.StrideH()] * 2), 0
        maps = functional.conv2d(maps, kernel, bias, options.StrideH(), total // 2, groups=groups)
        return ACTIVATIONS[options.FusedActivationFunction()](maps)
