# LoRA on one GPU, for the model that builds use by default on large machines.
#
#   reposketch train lora --data data --out runs/lora
model: Qwen/Qwen2.5-Coder-7B-Instruct
method: lora
lora_rank: 16
lora_alpha: 32
lora_dropout: 0.05
max_tokens: 8192
samples_per_repository: 50

learning_rate: 2e-4
warmup_steps: 10
epochs: 2
batch_size: 1
accumulation: 16
gradient_checkpointing: true
save_steps: 25
evaluation_steps: 50
validation_samples: 50
