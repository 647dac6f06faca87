from hypothesis import strategies as st

from finreason.program import Program, Step

numbers = st.one_of(
    st.integers(-9999, 99999).map(str),
    st.integers(1, 9999).map(lambda n: f"{n / 100}"),
    st.integers(1, 99).map(lambda n: f"{n}%"),
    st.sampled_from(["const_2", "const_100", "const_m1"]),
)


@st.composite
def programs(draw):
    steps = []
    for index in range(draw(st.integers(1, 5))):
        operand = numbers | st.sampled_from([f"#{i}" for i in range(index)]) if index else numbers
        steps.append(
            Step(
                draw(st.sampled_from(["add", "subtract", "multiply", "divide"])), draw(operand), draw(operand)
            )
        )
    return Program(tuple(steps))
