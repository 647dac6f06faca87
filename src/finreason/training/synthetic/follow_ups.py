"""Ways of asking a follow-up. wording.py explains the patterns."""

from finreason.training.synthetic.wording import any_of

_THEN = "(and |so |||)what (is|was)(, then,|||)"
_CHANGE = "(change|change|net change|difference|variation)"
_SHARE = "(share|portion|percentage|percentage|percent)"
# `{z}` is the line that was spoken of before `{x}`.
FOLLOW_UP = {
    "period": any_of(
        "and {t}",
        "and {t}",
        "what about {t}",
        "and what was (it|that) {t}",
        "how about {t}",
        "and how much was it {t}",
        "what was it {t}",
        "{t}",
    ),
    "share_period": any_of(
        f"and what was (that|this) {_SHARE} {{t}}", "and (how much|what percentage) did it represent {t}"
    ),
    "plus_period": any_of("and what was (that|this) (total|sum|combined amount) {t}"),
    "span": any_of(
        "(and|what about) (from {a} to {b}|between {a} and {b})",
        "and from {a} to {b}, what was (it|that)",
        "and what was (it|that) (from {a} to {b}|between {a} and {b})",
    ),
    "line": any_of(
        "and {x}",
        "what about {x}",
        "and (what|how much) (was|were) (the |){x}",
        "and what was the {x}",
        "how about {x}",
        "and for {x}",
        "what was {x} (that year|in the same period|then)",
    ),
    "again": any_of(
        "(and for|and for|what about|what about for|how about|and) {x}", "and what was it for {x}"
    ),
    "share_line": any_of(
        f"and what (was|is) (that|this) {_SHARE} for {{x}}",
        f"(and |)what {_SHARE} of (it|that total|the same total) (was|is related to|came from) {{x}}",
        "and how much did {x} represent",
    ),
    "change_line": any_of(
        f"(and |)(in that same period, |)what was (that|this|that same) {_CHANGE} for {{x}}"
    ),
    "growth_line": any_of("(and |)what was (that|this|the) (percentage change|growth rate) for {x}"),
    "multiple_line": any_of("(and |)what was (that|this) ratio for {x}"),
    "same_period": any_of("(and |)in (that|this|the) same (year|period), what was (the |){x}"),
    "same_span": any_of(
        f"(and |)(in|over|during) (that|this|the) same period, what was the {_CHANGE} (in|for) {{x}}",
        f"(and |)what was the {_CHANGE} (in|for|of) {{x}} "
        "(in that period|over the same years|during that time)",
    ),
    "prior": any_of(
        "and (the|a) year (before|earlier)",
        "what about the (prior|previous) year",
        "and in the (prior|previous) year",
    ),
    "since": any_of(
        "and (by |)how much did it change (since|from) {a}", f"{_THEN} the {_CHANGE} in it since {{a}}"
    ),
    "change": any_of(
        *[f"{_THEN} the {_CHANGE}( over the year| between them| between the two| in that period| in value||)"]
        * 3,
        "(by |)how much did (it|that|they) change",
        "how much is the change",
        "(and|so) the difference (between the two years|over this period)",
    ),
    "base": any_of(
        "(and |)what was the {a} (value|amount|figure)( again|)",
        "(and |)what (was|is) (the value|it) in {a}( again|)",
        "and the (specific |)(value|number) (for|in) {a} again",
        "(and |)what (was|were) (the |){x} in {a}",
    ),
    "over_base": any_of(
        f"{_THEN} the {_CHANGE} (over|divided by) (the {{a}}|that|this) (value|amount)",
        f"{_THEN} the (percent change|percentage change|growth rate)( during this time|)",
        f"what percentage does the {_CHANGE} represent in relation to (that|this) (value|amount)",
    ),
    "growth": any_of(
        f"{_THEN} (that|this|the change|this change) (as a percentage|in percent|in percentage terms)"
        "( of the {a} (figure|value|amount)|)",
        "and (as a percentage|in percent)( of the {a} (figure|value|amount)|)",
        "(and |)what (is|was) the (percentage|percent) change",
        "what (percentage change|growth rate) does (this|that) represent",
        "(and |)how much does (this|that) change represent in relation to the (original|{a}) (value|amount)",
        f"(and |)what is this {_CHANGE} as a {_SHARE} of (that|the) (total|amount|{{x}}) in {{a}}",
        "what is that (divided by|over) the {a} (value|figure)",
    ),
    "direct_growth": any_of(
        f"{_THEN} the (percentage change|percent change|growth rate)( between them|)",
        "by what percentage did it (change|grow)",
    ),
    "quotient": any_of(f"{_THEN} the (ratio|quotient) of (the {{b}} value to the {{a}} one|{{b}} to {{a}})"),
    "less_one": any_of(
        "what (percentage change|growth rate) does (this|that) represent",
        "what is that (value |)(less|minus) (1|one)",
        "and what is the difference between this (value|ratio) and the number one",
    ),
    "sum": any_of(
        f"{_THEN} (the|their) (sum|total|combined total)( of the two| for both| of those values|)",
        "(and |)how much (is that|are they) (together|combined|in total)",
    ),
    "difference": any_of(f"{_THEN} the difference( between them| between the two| of those values|)"),
    "including": any_of(
        "(and |)what is the (total|sum) (including|with) {b}",
        "including {b}, what (then |)becomes this total",
    ),
    "including_line": any_of(
        "(and |)what is the (total|sum) (including|with) {z}",
        "including {z}, what (then |)becomes this total",
        "(and |now )including {z}",
    ),
    "average": any_of(
        f"{_THEN} the average( of those| between them| per year| between those years|)", "and on average"
    ),
    "midpoint": any_of(f"{_THEN} the average( of the two| between them| value|)"),
    "first_over_second": any_of(
        f"(and |so |)what {_SHARE} of (that|this|the total) (is|was) {{x}}",
        f"what {_SHARE}(, then,|) of this (total|amount) (does|did) "
        "(that amount|that number|the {x}) represent",
        "how much(, then,|) (does|did) the {x} represent in relation to (this total|the {y})",
        "what is the ratio of the (first to the second|former to the latter)",
        "what is the ratio",
    ),
    "second_over_first": any_of(
        f"(and |so |)what {_SHARE} of (the |){{x}} (is that|does (this|that) represent)",
        "and (that |)as a (share|percentage) of {x}",
        "how much does this (amount|value) represent in relation to (the |){x}",
    ),
    "first_gap": any_of(
        f"{_THEN} the difference( between them| between the two||)",
        f"{_THEN} the difference between (that of |the one of |){{z}} and (that of |the one of |){{x}}",
    ),
    "second_gap": any_of(
        f"{_THEN} the difference between (that of |the one of |){{x}} and (that of |the one of |){{z}}",
        "(by |)how much (does|did) {x} exceed {z} in that",
    ),
    "unit": any_of(
        "(and |)(what|how much) is (that|this|that amount) in {unit}",
        "(and|what about|and converted to) in {unit}",
    ),
    "divide": any_of(
        "what is (that|that|that value|that difference|the result) (divided by|divided by|over) {n}"
    ),
    "multiply": any_of("what is (that|that|that value|the result) (times|times|multiplied by) {n}"),
    "subtract": any_of("what is (that|that|that value|the result) (less|less|minus) {n}"),
}
