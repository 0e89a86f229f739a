import re
from decimal import ROUND_HALF_UP, Decimal
from typing import TypedDict

DIGITS = "零壹贰叁肆伍陆柒捌玖"
PLACES = ("", "拾", "佰", "仟")
GROUPS = ("", "万", "亿")


class Written(TypedDict):
    uppercase: str
    """金额的中文大写。"""


class BadAmount(ValueError):
    code = "validation_error"


def spell_yuan(yuan: int) -> str:
    text = ""
    for position, digit in reversed(list(enumerate(reversed(str(yuan))))):
        group, place = divmod(position, 4)
        text += DIGITS[int(digit)] + (PLACES[place] if digit != "0" else "")
        if place == 0 and yuan // 10**position % 10000:
            text = text.rstrip("零") + GROUPS[group]
    return re.sub("零+", "零", text).rstrip("零")


def execute(amount: float) -> Written:
    """把金额写成中文大写。

    Args:
        amount: 以元为单位的金额，须小于一万亿，四舍五入到分。
    """
    cents = int((Decimal(str(amount)) * 100).to_integral_value(ROUND_HALF_UP))
    if not 0 <= cents < 10**14:
        raise BadAmount("金额须在零到一万亿之间")
    yuan, jiao, fen = cents // 100, cents // 10 % 10, cents % 10
    text = spell_yuan(yuan) + "元" if yuan else ""
    if jiao:
        text += DIGITS[jiao] + "角"
    if fen:
        return {"uppercase": text + ("零" if yuan and not jiao else "") + DIGITS[fen] + "分"}
    return {"uppercase": (text or "零元") + "整"}
