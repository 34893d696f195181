"""A Triton kernel with a strided load."""

import torch
import triton
import triton.language as tl


@triton.jit
def gather(source, target, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(source + index * 32)  # @strided
    tl.store(target + index, tl.load(target + index) + value)


source, target = torch.ones(32 << 20, device="cuda"), torch.zeros(1 << 20, device="cuda")
for _ in range(4):
    gather[(1 << 12,)](source, target, BLOCK=256)
print(target[-1].item())
