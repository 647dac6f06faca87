"""The public data that ArthModel learns from and is tested on, by address and hash."""

from pathlib import Path

from finreason.datasets import fetch
from finreason.datasets.fetch import DOWNLOADS, Download, data_folder, download
from finreason.files import read_bytes, replacing

GENERAL, FINQA, TATQA = "instructions/general.json", "finqa/train.json", "tatqa/train.json"
MAWPS, GSM8K, SVAMP = (
    "word-problems/mawps.json",
    "word-problems/gsm8k-train.jsonl",
    "word-problems/svamp.json",
)

_PINS = {
    GENERAL: (
        "rasbt/LLMs-from-scratch/b80e7804b30830a00eb55d2abc7ac25a07f36fdc/ch07/01_main-chapter-code/instruction-data.json",
        "ffda7284cf1e6d833d704d111f2e78732c727eae",
    ),
    FINQA: next((item.path, item.blob_id) for item in DOWNLOADS if FINQA in item.gives),
    TATQA: fetch.TATQA[TATQA],
    MAWPS: (
        "LYH-YF/MWPToolkit/0993beb336c286a0f974d58834e932cf65e32249/dataset/mawps/MAWPS.json",
        "b772986f5cdbb3c7aac864df59b963a6326b183e",
    ),
    GSM8K: (
        "openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data/train.jsonl",
        "7d97154b91aef28d01c3301741c81ce90039a4b1",
    ),
    SVAMP: (
        "arkilpatel/SVAMP/689d7ccac74b9983a2ac7cc3b264f441b99e7c53/SVAMP.json",
        "aad093525105c6331581d7082250b9c22578271e",
    ),
}


def fetch_public(out: Path) -> None:
    """Each file from the folder in FINREASON_DATA if it is there, and else by download."""
    folder = data_folder()
    for file, (path, blob_id) in _PINS.items():
        if folder and (folder / file).is_file():
            source = folder / file
        else:
            source = download(Download(path, blob_id, {file: None}), attempts=4)
        with replacing(out / file) as draft:
            draft.write_bytes(read_bytes(source))
