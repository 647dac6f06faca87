"""How questions are worded. Each split has frames and subjects of its own, so no wording is in two."""

from typing import NamedTuple

FRAMES = {
    "train": (
        "{}|{}|{} = ?|{} =|What is {}?|what is {}|What's {}?|Calculate {}.|Compute {}|Please calculate this. {} = ?|"
        "Evaluate {}.|How much is {}?|Solve: {}|Find {}.|Give me {}|I need {}.|{} equals what?|Can you do {}?|"
        "Tell me {}|The value of {}?|{}, please|Quick: {}|Determine {}."
    ).split("|"),
    "dev": "Work out {}.|What does {} make?|Could you compute {}?|Result of {}?".split("|"),
    "test": "Figure out {}.|What does {} come to?|Would you calculate {}?|Simplify: {}|Help me with {}.".split(
        "|"
    ),
}
SUBJECTS = {
    "train": (
        "revenue|net income|operating profit|cash|debt|inventory|rent|interest expense|goodwill|equity|the budget|"
        "the order book|gross profit|working capital|the tax bill|EBITDA|the loan balance|spending|the fund|"
        "free cash flow|the share price|advertising|research expense|the deposit|payroll|the dividend"
    ).split("|"),
    "dev": "turnover|the backlog|depreciation|the pension cost|subscription income".split("|"),
    "test": "the cash balance|freight expense|licensing income|the bonus pool|capital expenditure|stock".split(
        "|"
    ),
}
SIGNS = (
    *[{operator: f" {operator} " for operator in "+-*/^"}] * 5,
    {operator: operator for operator in "+-*/^"},
    {"+": " + ", "-": " - ", "*": " x ", "/": " / ", "^": "^"},
)
WORDS = {
    "+": (" plus ",),
    "-": (" minus ", " minus ", " less "),
    "*": (" times ", " multiplied by "),
    "/": (" divided by ", " divided by ", " over "),
    "^": (" to the power of ",),
}
REPLY = "The answer is {r}."


class Pattern(NamedTuple):
    """`a` to `d` are amounts, `p` a percentage, `s` the subject, `y` and `z` a year and the next."""

    formula: str
    reply: str
    seen: str  # the wordings that training has, separated by "|"
    unseen: str  # one that it never has


PATTERNS = (
    Pattern(
        "a b +",
        "The total is {r}.",
        "Add {a} and {b} for {s}.|{s} was {a} at home and {b} abroad. What is the total?|{s} of {a} rose by {b}. What is it now?",
        "What do {a} and {b} of {s} make together?",
    ),
    Pattern(
        "a b -",
        "That leaves {r}.",
        "Subtract {b} from {s} of {a}.|{s} of {a} fell by {b}. What is left?|What is {s} of {a} less costs of {b}?",
        "Take {b} away from {s} of {a}.",
    ),
    Pattern(
        "b a -",
        "The change is {r}.",
        "{s} went from {a} to {b}. What is the change?|{s} was {b} in {z} and {a} in {y}. What is the change?",
        "By what amount did {s} move, from {a} to {b}?",
    ),
    Pattern(
        "a b *",
        "It comes to {r}.",
        "What is {s} for {a} units at {b} each?|Multiply {s} of {a} by {b}.",
        "{s} is {a} a day. How much is that in {b} days?",
    ),
    Pattern(
        "a b /",
        "It comes to {r}.",
        "{s} is {a} with {b} shares. What is it per share?|Divide {s} of {a} by {b}.|What is the ratio of {s} of {a} to assets of {b}?",
        "Split {s} of {a} evenly among {b} stores.",
    ),
    Pattern(
        "p a *",
        "It comes to {r}.",
        "What is {p} of {s} of {a}?|{s} is {p} of {a}. How much is that?",
        "How large is a {p} slice of {a} in {s}?",
    ),
    Pattern(
        "a b / 100 *",
        "It is {r}%.",
        "{s} is {a} of a total of {b}. What percent is that?|Sales are {b} and {s} is {a}. What is the margin?",
        "Express {s} of {a} as a percentage of {b}.",
    ),
    Pattern(
        "b a - a / 100 *",
        "The change is {r}%.",
        "{s} went from {a} to {b}. What is the percent change?|{s} is {b}, against {a} last year. What is the growth rate?|{s} was {a} in {y} and {b} in {z}. By what percentage did it change?",
        "How fast did {s} grow, in percent, moving from {a} to {b}?",
    ),
    Pattern(
        "a 1 p + *",
        "It comes to {r}.",
        "{s} of {a} grows by {p}. What is it now?|Increase {s} of {a} by {p}.",
        "What would {s} of {a} be after a {p} rise?",
    ),
    Pattern(
        "a 1 p - *",
        "That leaves {r}.",
        "{s} of {a} is cut by {p}. What is left?|What is {s} of {a} after {p} tax?",
        "Apply a {p} discount to {s} of {a}.",
    ),
    Pattern(
        "a b + 2 /",
        "The average is {r}.",
        "What is the average of {s} of {a} and {b}?",
        "{s} opened at {a} and closed at {b}. Give the mean.",
    ),
    Pattern(
        "a b + c + 3 /",
        "The average is {r}.",
        "{s} was {a}, {b} and {c}. What is the average?",
        "Find the mean of {s} over three years: {a}, {b}, {c}.",
    ),
    Pattern(
        "a b + c + d +",
        "The total is {r}.",
        "{s} by quarter was {a}, {b}, {c} and {d}. What is the total?",
        "Sum up {s}: {a}, {b}, {c}, {d}.",
    ),
    Pattern(
        "a b + c + d + 4 /",
        "The average is {r}.",
        "{s} by quarter was {a}, {b}, {c} and {d}. What is the average?",
        "What is the mean of these four figures for {s}: {a}, {b}, {c}, {d}?",
    ),
    Pattern(
        "a b + c -",
        "That leaves {r}.",
        "{s} began at {a}, gained {b} and lost {c}. Where did it end?",
        "{s} stood at {a}; {b} came in and {c} went out. What remains?",
    ),
    Pattern(
        "a p * b *",
        "The interest is {r}.",
        "What is the simple interest on {s} of {a} at {p} for {b} years?",
        "{s} of {a} earns {p} a year for {b} years, uncompounded. How much interest?",
    ),
    Pattern(
        "a b * c d * +",
        "The total is {r}.",
        "What is {s} for {a} units at {b} and {c} units at {d}?",
        "{s} covers {a} hours at {b} plus {c} hours at {d}. How much in all?",
    ),
    Pattern(
        "a b c - * d -",
        "That leaves {r}.",
        "We sell {a} units at {b}, each costing {c}, and {s} takes {d}. What is the profit?",
        "{a} items sell for {b} and cost {c} apiece. What remains after {s} of {d}?",
    ),
)

# Instructions that hold numbers and need no calculator, with their replies. `n` is a count.
TALK = (
    ("Write a heading for a note on {s} in {y}.", "Notes on {s} in {y}"),
    ("Is {a} greater than {b}? Say how to tell.", "Compare their digits, from the largest place down."),
    ("Repeat these figures for {s}: {a}, {b}.", "{a}, {b}"),
    ("Why did {s} change from {y} to {z}?", "I would need the report for {z} to say."),
    ("Put this in a sentence: {s}, {a}, {y}.", "In {y}, {s} was {a}."),
)
