"""The usual readability formulas, for English. Syllables are estimated from the spelling."""

import re


def readability(text: str) -> dict[str, float]:
    words = re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)?", text)
    if not words:
        return {}
    sentences = sum(1 for part in re.split(r"[.!?](?:\s|$)|\n\s*\n", text) if re.search(r"[^\W\d_]", part))
    syllables = [_syllables(word.lower()) for word in words]
    length, per_word = len(words) / sentences, sum(syllables) / len(words)
    letters, hard = sum(map(len, words)) / len(words), sum(count > 2 for count in syllables) / len(words)
    return {
        "Flesch reading ease": 206.835 - 1.015 * length - 84.6 * per_word,
        "Flesch-Kincaid grade": 0.39 * length + 11.8 * per_word - 15.59,
        "Gunning fog": 0.4 * (length + 100 * hard),
        "Coleman-Liau": 5.88 * letters - 29.6 / length - 15.8,
        "Automated readability": 4.71 * letters + 0.5 * length - 21.43,
    }


def _syllables(word: str) -> int:
    spoken = re.sub(
        r"(?<=[^aeiouyl])e$|(?<=[aeiouy]l)e$|(?<=[^aeiouytd])ed$|(?<=[^aeiouyscgxzhl])es$", "", word
    )
    return max(len(re.findall(r"[aeiouy]+", spoken)), 1)
