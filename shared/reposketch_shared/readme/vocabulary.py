"""How READMEs speak of errors and files, in the commoner languages."""

import re

RAISING = re.compile(
    r"(?i)\b(rais|throw|lanz|lanç|l[eè]v(e|ée)|déclench|wirft|löst|ausgelöst|solleva|gooit|excep[tc]i|ausnahme)"
    r"|抛出|引发"
)
STDERR = re.compile(
    r"(?i)standard error|stderr|error (output|stream)"
    r"|sa[lí]i?da de erro|sortie d'erreur|fehlerausgabe|标准错误"
)
STATUS = re.compile(r"(?i)(?:status|code|código|codice|exits?(?: with)?|退出码)(?: is| of)? `?([1-9]\d{0,9})")
ERROR_MODULES = ("errors", "exceptions", "errores", "erros", "erreurs", "errori", "fehler", "fouten")
PATH_NAMES = "path|file|ruta|archivo|chemin|fichier|pfad|datei|percorso|caminho|arquivo"
SAVING = re.compile(r"(?i)sav|writ|dump|store|updat|guard|escrib|enregistr|[eé]cri|speicher|schreib|salva")
