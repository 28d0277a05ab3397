"""Turn SmolLM2-135M-Instruct into GGUF files for the real-server tests.

    make-model.py FOLDER [QUANTIZATION...]

writes FOLDER/SmolLM2-135M-Instruct-F16.gguf and one file per quantization,
and keeps those that exist. FOLDER/tokenizer is for the benchmarks against
other clients. It needs the gguf, numpy and huggingface_hub packages, and
llama-quantize on PATH.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = REPOSITORY.split("/")[1]


def fetch_json(name):
    return json.loads(Path(hf_hub_download(REPOSITORY, name)).read_text("utf-8"))


def read_tensors():
    """Yield each weight as float32. NumPy has no bfloat16, which is float32's top half."""
    data = np.memmap(hf_hub_download(REPOSITORY, "model.safetensors"), mode="r")
    body = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(data[8:body].tobytes()).items():
        if name == "__metadata__":
            continue
        if entry["dtype"] != "BF16":
            sys.exit(f"{name} is {entry['dtype']}; only BF16 weights are read")
        start, end = entry["data_offsets"]
        halves = data[body + start : body + end].view("<u2")
        yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


def interleave_rotary_pairs(weight, heads):
    """Transformers keeps each head's rotary pairs half a head apart; GGUF keeps them adjacent."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def add_shape(writer, config):
    writer.add_name(NAME)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer, config):
    tokenizer = fetch_json("tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(fetch_json("tokenizer_config.json")["chat_template"])


def write_f16(path):
    config = fetch_json("config.json")
    writer = gguf.GGUFWriter(path, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in read_tensors():
        if name.endswith("q_proj.weight"):
            weight = interleave_rotary_pairs(weight, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weight = interleave_rotary_pairs(weight, config["num_key_value_heads"])
        stored = weight if weight.ndim == 1 else weight.astype(np.float16)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main(folder, *quantizations):
    Path(folder, "tokenizer").mkdir(parents=True, exist_ok=True)
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(hf_hub_download(REPOSITORY, name), Path(folder, "tokenizer", name))
    f16 = Path(folder, f"{NAME}-F16.gguf")
    for quantization in ("F16", *quantizations):
        path = Path(folder, f"{NAME}-{quantization}.gguf")
        if not path.exists():
            partial = path.with_suffix(".partial")
            if path == f16:
                write_f16(partial)
            else:
                subprocess.run(["llama-quantize", f16, partial, quantization], check=True, capture_output=True)
            partial.rename(path)
        print(path)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
