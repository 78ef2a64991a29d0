# The CodeS paper's fine-tuning (section VI), for 8 GPUs. It needs `pip install deepspeed`.
# The epochs, the ZeRO stage and the kind of RoPE scaling are those of the authors' script.
#
#   reposketch dataset REPOSITORIES --profile paper --out data
#   reposketch train paper --data data --out runs/paper
model: codellama/CodeLlama-7b-Instruct-hf
method: full
max_tokens: 8192
rope_scaling: linear
rope_factor: 2  # The paper gives none.

optimizer: adamw
learning_rate: 5e-5
schedule: cosine
betas: [0.9, 0.99]
epsilon: 1e-8
epochs: 5
batch_size: 8
accumulation: 8
precision: fp16
gradient_checkpointing: true
sharding: deepspeed
save_steps: 25
