# A first run with no GPU. Only short samples are used, so that many are seen.
#
#   reposketch train cpu --data data --out runs/cpu
model: HuggingFaceTB/SmolLM2-135M-Instruct
device: cpu
method: lora
lora_rank: 32
lora_alpha: 64
max_tokens: 1024
# Many of the files that fit are empty or hold a line or two, and a model would learn to write just those.
min_reply_tokens: {sketch: 30}
samples_per_repository: 5

learning_rate: 6e-4
warmup_steps: 5
epochs: 1
batch_size: 1
accumulation: 2
save_steps: 5
validation_samples: 12
