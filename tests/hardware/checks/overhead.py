"""What `trace` costs, as ratios to the bare program in the same run."""

from frameworks import script
from harness import Run, check, output_of, program


def least_seconds(command, rounds):
    bare, traced = [], []
    for _ in range(rounds):
        bare.append(float(output_of(command).split()[0]))
        traced.append(float(Run("overhead", "trace", command, stdout=None, keep=False).stdout.split()[0]))
    return min(bare), min(traced)


@check
def overhead_when_gpu_bound():
    bare, traced = least_seconds(program("overhead", "gpu-bound"), 2)
    assert traced <= 1.03 * bare, f"{traced / bare:.3f} times the bare run"
    return f"{traced / bare:.3f} times the bare run"


@check
def overhead_when_launch_bound():
    bare, traced = least_seconds(program("overhead", "launch-bound"), 3)
    return f"{traced / bare:.2f} times the bare run, which takes {bare * 10:.2f} µs a launch"


@check
def overhead_beside_torch_profiler():
    command = script("torch_overhead.py", "torch")
    bare, traced = least_seconds(command, 2)
    usual, gpu_only = (float(output_of([*command, *activities])) for activities in (["CPU", "CUDA"], ["CUDA"]))
    figures = (f"{traced / bare:.2f} times the bare run, which takes {bare * 100:.2f} µs a launch; torch.profiler "
               f"{usual / bare:.2f}, or {gpu_only / bare:.2f} without its CPU side")
    assert traced < usual, figures
    return figures
