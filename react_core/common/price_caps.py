"""A WebShop server draws its goals' price caps anew at each start. The rest of the text is the goal."""

import re

_PRICE_CAP = re.compile(r", and price lower than [\d.]+ dollars$")  # not translated


def without_price_cap(instruction: str) -> str:
    return _PRICE_CAP.sub("", instruction)
