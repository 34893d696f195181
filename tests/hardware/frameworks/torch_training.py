"""A few steps of training, with pinned input and a CUDA graph. Prints the loss, which profiling must not change."""

import torch

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(512, 1024), torch.nn.GELU(), torch.nn.Linear(1024, 10)).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
inputs, labels = torch.randn(256, 512).pin_memory(), torch.randint(10, (256,)).cuda()
for step in range(6):
    with torch.cuda.nvtx.range("step"):
        loss = torch.nn.functional.cross_entropy(model(inputs.cuda(non_blocking=True)), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

total = torch.zeros(1024, device="cuda")
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    total += 1
for step in range(5):
    graph.replay()
print(f"{loss.item():.5f} {total.sum().item()}")
