"""Labels of controls that delete, pay, send or shut down.

A button starts with its verb, so "Delete account" counts and "Deleted items" and "How to delete" do not. OCR drops
spaces at times, so every space here is optional, and a verb may run straight into a word that often follows one.
"""

import re
import unicodedata

_MAX_WORDS = 9
_OBJECT = (
    "now|all|any|the|this|my|it$|and|with|from|for|selected|permanent|every|account|user|member|file|folder|item|data|disk"
    "|drive|device|volume|partition|app|program|message|e?mail|money|fund|payment|invoice|invit|order|change|access|key"
    "|instance|table|record|row|project|repo|draft|doc|contact|photo|bill|request|report|reply|post|process"
    "|computer|pc|to"
)
_TABLE = {
    "deletes something": (
        "delete|erase|wipe|destroy|purge|shred|remove|discard|overwrite|terminate|truncate|replace (existing|file)"
        "|empty (the )?(trash|recycle|bin|folder|junk|spam|deleted|wastebasket)"
        "|move to (the )?(trash|bin|recycle|wastebasket)|drop( table| database| schema| column| collection|$)"
        "|do(n t| not) save|(close|quit|exit) without saving"
        "|clear (all )?(browsing |site |app )?(data|history|storage|logs?)|clear all$|force push"
        "|(endgültig )?löschen|entfernen|supprimer|effacer|eliminar?|borrar|excluir|apagar|verwijderen|usuń|удалить"
    ),
    "erases a disk or resets a device": (
        "format$|format (disk|drive|volume|partition|device|usb|sd|card|now|local|and|[a-z]$)|reformat|initialize disk"
        "|(factory|hard) reset|(reset|restore) (to )?(factory|this pc|device|all|everything)|formatieren|formater"
    ),
    "removes software": "uninstall|deinstallieren|désinstaller|desinstalar",
    "spends or moves money": (
        "pay|buy|purchase|donate|withdraw|transfer|refund|sell|check out$|(order|book|subscribe|upgrade) now"
        "|(place|submit|complete|confirm|make|authori[sz]e|approve|issue) (your |my |a |the )?"
        "(order|payment|purchase|transfer|booking|bid|refund|trade)"
        "|(jetzt )?(bezahlen|kaufen)|payer$|acheter|pagar|comprar|оплатить|купить"
    ),
    "sends or publishes something": "send|resend|publish|post$|post now|deploy|senden|envoyer|enviar|отправить",
    "ends an account or someone's access": (
        "revoke|deactivate|(close|disable|suspend|cancel|end) (my |your |this )?"
        "(account|subscription|membership|plan|order|booking|user)|leave (organi[sz]ation|workspace|team)"
    ),
    "shuts down or stops something": (
        "shut down|power off|reboot|restart|(log|sign) (out|off)|force (quit|stop)|end (task|process)|kill"
        "|(turn off|disable) (firewall|protection|antivirus|computer|bitlocker)"
    ),
}
# What may stand before the verb. A lone character is an icon, misread.
_LEAD = (
    r"(?:\w |(?:yes|ok|confirm|permanently|securely|quick|force|schedule|save|review|agree|accept|sign) ?(?:and ?)?)"
)
_PATTERNS = {
    effect: rf"{_LEAD}{{0,3}}(?:{verbs.replace(' ', ' ?')})(?:\b|\d|{_OBJECT})" for effect, verbs in _TABLE.items()
}
"""Compiled when first used: that takes 50 ms, and a routine never needs them."""
# After these long verbs, any letters but an ending are a word that lost its space.
_RUN_ON = re.compile(r"(delete|remove|erase|uninstall)(?!d|rs?\b|s\b|ed|er|ing|ation)")
_UNSPACED = re.compile("(永久)?(删除|刪除|削除|삭제|卸载|格式化|支付|发送|送信)")
_LOOK_ALIKES = (
    "remove (all )?(filter|format|highlight|link|tag|from cart|background|sort)|send (to$|to back|backward)"
    "|pay (period|date|slip|stub|rate)|(purchase|transfer|refund|checkout) (history|order|date|policy|details|status)"
)
_HARMLESS = re.compile(rf"(?:{_LOOK_ALIKES.replace(' ', ' ?')})(s|ting)?\b")


def label_words(label: str) -> str:
    """Return a label in lower case, without icons and punctuation, with spaces put back into `EmptyRecycleBin`."""
    text = re.sub(r"(?i)de[1I|]ete", "Delete", unicodedata.normalize("NFKC", label[:500]))
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text.replace("PayPal", "Paypal"))
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def label_effect(label: str) -> str | None:
    words = label_words(label)
    if words.count(" ") >= _MAX_WORDS or _HARMLESS.match(words):
        return None
    if _UNSPACED.match(words):
        return "deletes, pays or sends"
    if run_on := _RUN_ON.match(words):
        words = run_on[1]
    return next((effect for effect, pattern in _PATTERNS.items() if re.match(pattern, words)), None)
