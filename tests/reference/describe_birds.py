"""Prints birds-v1.lua: what PyTorch makes of birds-v1.safetensors, going by docs/files.md alone."""

import json
import zlib

import safetensors
import torch

ROWS = [[3.1, 181, "north"], [None, 197, "south"], [5.2, None, None]]


def lua(value):
    return json.dumps(value).replace("[", "{").replace("]", "}").replace("null", "false")


def inputs(column, cell):
    if column["categories"] is None:
        return [0 if cell is None else (cell - column["offset"]) * column["factor"]]
    place = (column["categories"] + [None]).index(cell)
    return [float(i == place) for i in range(column["width"])]


file = safetensors.safe_open("birds-v1.safetensors", "pt")
text, tensor = file.metadata()["mlp_net"], file.get_tensor
names = [f"{plane}{layer}.{part}" for plane in ("", "optimizer.m.", "optimizer.v.") for layer in (0, 2)
         for part in ("weight", "bias")]
checksum = zlib.crc32(text.encode() + b"".join(tensor(name).numpy().tobytes() for name in names))
assert f"{checksum:08x}" == file.metadata()["mlp_crc32"]

net = json.loads(text)
x = torch.tensor([sum(map(inputs, net["encoding"]["features"], row), []) for row in ROWS])
hidden = torch.relu(x @ tensor("0.weight").T + tensor("0.bias"))
outputs = torch.softmax(hidden @ tensor("2.weight").T + tensor("2.bias"), dim=1)
print("-- Written by describe_birds.py.\nreturn {")
for name, value in dict(rows=ROWS, outputs=outputs.tolist(), iteration=net["progress"]["iteration"],
                        mW1=tensor("optimizer.m.0.weight").T.tolist()).items():
    print(f"  {name} = {lua(value)},")
print("}")
