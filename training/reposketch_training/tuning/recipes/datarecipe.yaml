# The DataRecipe paper's fine-tuning (section 3.4), for one GPU. `reposketch eval curation` uses it.
# The paper's models have no chat template, so this one stands in for them.
model: Qwen/Qwen2.5-Coder-1.5B-Instruct
method: full
max_tokens: 512

optimizer: adafactor
learning_rate: 5e-5
schedule: linear  # The paper names none, and this is transformers' default.
warmup_steps: 500
weight_decay: 0.01
epochs: 50
batch_size: 4
accumulation: 8
precision: fp32
evaluation_steps: 0.002
keep: best
