"""Statements whose precision is easy to misjudge.

Each takes a `Site` and gives its lines and the value that they compute. The type `W` is a double
even in a kernel of floats.
"""
import math
import random
from collections.abc import Callable
from dataclasses import dataclass

from expressions import Value, absolute, add, constant, either, multiply, scaled_to


@dataclass(frozen=True)
class Site:
    rng: random.Random
    # Every name that the statement declares starts with this.
    name: str
    type: str
    value: Value
    # An array's element, which depends on the index `{name}i`.
    sample: Value
    annotation: Callable[[Value], str]

    def declare(self, variable: Value, start: str) -> str:
        return f"{self.type} {variable.code}{self.annotation(variable)} = {start};"

    def declare_array(self, length: int, element: Value) -> str:
        return f"static {self.type} {self.name}a[{length}]{self.annotation(element)};"

    def loop(self, trips: int | str, *body: str) -> list[str]:
        i = f"{self.name}i"
        return [f"for (int {i} = 0; {i} < {trips}; {i}++) {{", *(f"  {line}" for line in body), "}"]

    @property
    def element(self) -> str:
        return f"{self.name}a[{self.name}i]"

    def positive(self) -> Value:
        """It stays positive at any level of the inputs."""
        size = absolute(f"FM(fabs)({self.value.code})", self.value)
        return add(size, constant((size.hi or 1) * 10 ** self.rng.uniform(-3, 0)))


Statement = tuple[list[str], Value]


def long_sum(site: Site) -> Statement:
    trips = int(10 ** site.rng.uniform(2, 3.5))
    term = multiply(site.sample, site.rng.choice([site.sample, site.value, constant(1e-3)]))
    start = site.rng.choice([constant(0), scaled_to(site.value, term.magnitude * trips)])
    total = Value(site.name, start.lo + trips * min(0, term.lo), start.hi + trips * max(0, term.hi))
    limit = site.rng.choice([f"{trips}", f"{trips} - (int)(pick[0] % {trips // 2})"])
    return [site.declare(total, start.code),
            *site.loop(limit, f"{total.code} += {term.code};")], total


def smoother(site: Site) -> Statement:
    rate = constant(10 ** site.rng.uniform(-4, -1))
    state = either(site.name, site.sample, constant(0))
    step = f"{state.code} += {rate.code} * ({site.sample.code} - {state.code});"
    return [site.declare(state, "0"), *site.loop(site.rng.randint(50, 1500), step)], state


def resonator(site: Site) -> Statement:
    radius, trips = 1 - 10 ** site.rng.uniform(-2.5, -0.5), site.rng.randint(30, 400)
    first = constant(2 * radius * math.cos(site.rng.uniform(0.1, 3)))
    second = constant(-radius * radius)
    gain, response, earlier = 0.0, 1.0, 0.0
    for _ in range(trips):
        gain += abs(response)
        response, earlier = first.lo * response + second.lo * earlier, response
    limit = gain * site.sample.magnitude
    now, before = (Value(site.name + end, -limit, limit) for end in ("", "b"))
    return [site.declare(now, "0"), site.declare(before, "0"), *site.loop(
        trips,
        f"{site.type} next = {site.sample.code} + {first.code} * {now.code}"
        f" + {second.code} * {before.code};",
        f"{before.code} = {now.code};", f"{now.code} = next;")], now


def sentinel(site: Site) -> Statement:
    """Finds the least element of an array in which some are marked as absent."""
    mark, size = site.rng.choice([("1e9f", 1e9), ("FLT_MAX", 3.4e38), ("INFINITY", math.inf)])
    length, present = site.rng.randint(2, 12), scaled_to(site.sample, 10 ** site.rng.uniform(-2, 3))
    annotation = site.annotation(Value("", present.lo, size)) if size == 1e9 else ""
    best, element = f"{site.name}b", site.element
    update = site.rng.choice([f"{best} = FM(fmin)({best}, {element});",
                              f"if ({element} < {best}) {best} = {element};"])
    found = either(site.name, present, constant(0))
    return [f"{site.type} {site.name}a[{length}]{annotation}, {best}{annotation} = {mark};",
            *site.loop(length, f"{element} = pick[1] >> {site.name}i & 1 ? {mark} : "
                               f"{present.code};"),
            *site.loop(length, update),
            site.declare(found, f"{best} == {mark} ? 0 : {best}")], found


def newton_root(site: Site) -> Statement:
    """The last step is far under the tolerance, so one step more or less does no harm."""
    square, name = site.positive(), site.name
    root = Value(name, math.sqrt(square.lo), math.sqrt(square.hi))
    bits = site.rng.randint(28, 46) if site.type == "D" else site.rng.randint(14, 20)
    return [site.declare(either(f"{name}s", square), square.code),
            site.declare(Value(name, root.lo, square.hi + 1), f"{name}s + 1"),
            f"{site.type} {name}d;",
            f"do {name} -= {name}d = ({name} - {name}s / {name}) / 2;",
            f"while (FM(fabs)({name}d) > 0x1p-{bits}f * {name});"], root


def relaxation(site: Site) -> Statement:
    """Each step matters here, so the exit is a decision that can be a tie."""
    goal, name = site.positive(), site.name
    state, rate = Value(name, 0, goal.hi), constant(site.rng.uniform(0.2, 0.8))
    tolerance = f"0x1p-{site.rng.randint(3, 6)}f * {name}g"
    return [site.declare(either(f"{name}g", goal), goal.code), site.declare(state, "0"),
            f"while (APART({name}g - {name}, {tolerance}) > {tolerance})",
            f"  {name} += {rate.code} * ({name}g - {name});"], state


def fade(site: Site) -> Statement:
    """Takes the energy of the quiet end of a signal that starts loud."""
    length, tail = site.rng.randint(24, 96), 8
    decay = constant(2 ** (-site.rng.uniform(4, 20) / length))
    gain = Value(f"{site.name}g", 0, 1)
    peak = site.sample.magnitude * decay.lo ** (length - tail)
    energy, quiet = Value(site.name, 0, tail * peak * peak), f"{site.name}a[{length - tail} + i]"
    return [site.declare_array(length, multiply(site.sample, gain)), site.declare(gain, "1"),
            *site.loop(length, f"{site.element} = {gain.code} * {site.sample.code};",
                       f"{gain.code} *= {decay.code};"),
            site.declare(energy, "0"),
            f"for (int i = 0; i < {tail}; i++)", f"  {energy.code} += {quiet} * {quiet};"], energy


def offset_array(site: Site) -> Statement:
    """Floats subtract these readings exactly, so the source has no error to hide behind."""
    length, span = site.rng.randint(32, 512), 2 ** site.rng.randint(3, 14)
    offset, exponent = site.rng.randint(2 ** 20, 2 ** 23), site.rng.randint(-20, 0)
    unit = 2.0 ** exponent
    reading = Value(f"sensed({offset}, {offset + span}, {exponent})",
                    site.rng.choice([0, offset * unit]), (offset + span) * unit)
    net = Value(f"({site.element} - {site.name}t)", -span * unit, span * unit)
    term = site.rng.choice([net, multiply(net, net), multiply(net, site.sample)])
    total = Value(site.name, length * min(0, term.lo), length * max(0, term.hi))
    return [site.declare_array(length, reading),
            site.declare(either(f"{site.name}t", reading), reading.code),
            *site.loop(length, f"{site.element} = {reading.code};"), site.declare(total, "0"),
            *site.loop(length, f"{total.code} += {term.code};")], total


def cancelling_doubles(site: Site) -> Statement:
    """Only a double's bits bring the value back from under a large offset."""
    value, name = site.value, site.name
    offset = constant((value.magnitude or 1) * 2 ** site.rng.uniform(10, 28))
    base, moved = either(f"{name}o", offset), either(f"{name}m", add(offset, value))
    back = site.rng.choice([
        f"{moved.code} - {base.code}",
        f"({moved.code} / {base.code} - 1) * {base.code}",
        f"({moved.code} * {moved.code} - {base.code} * {base.code}) / (2 * {base.code})"])
    # The squares leave a term of the second order.
    result = Value(name, value.lo, value.hi + value.magnitude / 1024)
    return [f"W {base.code} = {offset.code};",
            f"W {moved.code}{site.annotation(moved)} = {base.code} + {value.code};",
            site.declare(result, back)], result


HAZARDS = [long_sum, smoother, resonator, sentinel, newton_root, relaxation, fade, offset_array,
           cancelling_doubles]
