"""Random C expressions, each with an interval that holds its value."""
import math
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Value:
    code: str
    lo: float
    hi: float

    @property
    def magnitude(self) -> float:
        return max(abs(self.lo), abs(self.hi))


def spanning(code: str, points: Iterable[float]) -> Value:
    ordered = sorted(points)
    return Value(code, ordered[0], ordered[-1])


def either(code: str, *values: Value) -> Value:
    """A value that may be any of the given ones."""
    return spanning(code, (end for value in values for end in (value.lo, value.hi)))


def constant(number: float) -> Value:
    """Twelve bits, so that it is the same number in every floating-point type."""
    fraction, exponent = math.frexp(number)
    exact = math.ldexp(round(fraction * 4096), exponent - 12)
    return Value(f"({exact!r}f)" if exact < 0 else f"{exact!r}f", exact, exact)


def add(a: Value, b: Value) -> Value:
    return Value(f"({a.code} + {b.code})", a.lo + b.lo, a.hi + b.hi)


def subtract(a: Value, b: Value) -> Value:
    return Value(f"({a.code} - {b.code})", a.lo - b.hi, a.hi - b.lo)


def multiply(a: Value, b: Value) -> Value:
    return spanning(f"({a.code} * {b.code})", (x * y for x in (a.lo, a.hi) for y in (b.lo, b.hi)))


def scaled_to(value: Value, magnitude: float) -> Value:
    return multiply(value, constant(magnitude / (value.magnitude or 1)))


def absolute(code: str, value: Value) -> Value:
    return Value(code, max(0, value.lo, -value.hi), value.magnitude)


class Expressions:
    """Draws expressions over the values in scope."""

    def __init__(self, rng: random.Random, scope: list[Value]) -> None:
        self.rng = rng
        self.scope = scope

    def any(self, depth: int = 2) -> Value:
        if depth == 0:
            # Recent values more often, so that statements build on each other.
            return self.rng.choice(self.scope[-3:] if self.rng.random() < 0.6 else self.scope)
        makers = [self._arithmetic, self._with_constant, self._quotient, self._shaped,
                  self._smooth, self._stepped, self._selected]
        make = self.rng.choices(makers, [10, 4, 2, 3, 3, 1, 1])[0]
        value = make(self.any(self.rng.randrange(depth)), depth)
        if 1e-6 < value.magnitude < 1e6:
            return value
        return scaled_to(value, 10 ** self.rng.uniform(-2, 2))

    def condition(self) -> str:
        if self.rng.random() < 0.2:
            return f"pick[{self.rng.randrange(3)}] % 3"
        value = self.any(1)
        other = self.any(0) if self.rng.random() < 0.4 else value
        if other == value:
            other = self._point_in(value)
        relation = self.rng.choice(["<", "<=", ">", ">="])
        return f"APART({value.code}, {other.code}) {relation} {other.code}"

    def _point_in(self, value: Value) -> Value:
        return constant(value.lo + (value.hi - value.lo) * self.rng.uniform(0.3, 0.7))

    def _call(self, function: str, *arguments: str) -> str:
        return f"{self.rng.choice('FD')}M({function})({', '.join(arguments)})"

    def _partner(self, value: Value, depth: int) -> Value:
        """Mostly of a like size, so that neither operand is lost in the other."""
        other = self.any(self.rng.randrange(depth))
        unlike = not value.magnitude / 16 < other.magnitude < value.magnitude * 16
        if unlike and self.rng.random() < 0.8:
            return scaled_to(other, value.magnitude * self.rng.uniform(0.3, 2))
        return other

    def _positive(self, value: Value) -> Value:
        """As it is if it stays clear of zero, and otherwise moved to."""
        if value.lo > value.magnitude / 1000:
            return value
        floor = constant((value.magnitude or 1) * 10 ** self.rng.uniform(-2, 0))
        return add(absolute(self._call("fabs", value.code), value), floor)

    def _arithmetic(self, value: Value, depth: int) -> Value:
        if self.rng.random() < 0.4:
            return multiply(value, self.any(self.rng.randrange(depth)))
        return self.rng.choice([add, subtract])(value, self._partner(value, depth))

    def _with_constant(self, value: Value, _depth: int) -> Value:
        divisor = self.rng.choice([2, 3, 7, 10, 64, -5])
        return self.rng.choice([
            multiply(value, constant(self.rng.uniform(-3, 3))),
            add(value, constant(value.magnitude * self.rng.uniform(-1, 1))),
            spanning(f"({value.code} / {divisor})", [value.lo / divisor, value.hi / divisor]),
            Value(f"(-{value.code})", -value.hi, -value.lo),
            either(f"(({self.rng.choice('FD')}){value.code})", value),
        ])

    def _quotient(self, value: Value, depth: int) -> Value:
        divisor = self._positive(self.any(self.rng.randrange(depth)))
        if self.rng.random() < 0.25:
            divisor = multiply(divisor, constant(-1))
        return spanning(f"({value.code} / {divisor.code})",
                        (x / y for x in (value.lo, value.hi) for y in (divisor.lo, divisor.hi)))

    def _shaped(self, value: Value, depth: int) -> Value:
        """Decisions that are continuous, so that a flipped one does no harm."""
        other = self._partner(value, depth) if self.rng.random() < 0.5 else self._point_in(value)
        a, b, size = value.code, other.code, absolute("", value)
        lesser = min(value.lo, other.lo), min(value.hi, other.hi)
        greater = max(value.lo, other.lo), max(value.hi, other.hi)
        return self.rng.choice([
            absolute(self._call("fabs", a), value),
            Value(f"({a} * {a})", size.lo ** 2, size.hi ** 2),
            Value(self._call("fmin", a, b), *lesser),
            Value(self._call("fmax", a, b), *greater),
            Value(f"({a} < {b} ? {a} : {b})", *lesser),
            Value(f"({a} < {b} ? {b} : {a})", *greater),
        ])

    def _smooth(self, value: Value, _depth: int) -> Value:
        def monotone(name: str, function: Callable[[float], float], x: Value) -> Value:
            return spanning(self._call(name, x.code), [function(x.lo), function(x.hi)])

        angle = scaled_to(value, self.rng.uniform(1, 10))
        small = scaled_to(value, self.rng.uniform(0.5, 4))
        inside = scaled_to(value, 0.95)
        positive = self._positive(value)
        power = constant(self.rng.uniform(-1.5, 1.5))
        return self.rng.choice([
            Value(self._call("sin", angle.code), -1, 1),
            Value(self._call("cos", angle.code), -1, 1),
            monotone("exp", math.exp, small),
            monotone("tanh", math.tanh, small),
            monotone("atan", math.atan, angle),
            monotone("asin", math.asin, inside),
            monotone("acos", math.acos, inside),
            monotone("log", math.log, scaled_to(positive, self.rng.choice([0.25, 10, 1000]))),
            monotone("sqrt", math.sqrt, positive),
            monotone("sqrt", math.sqrt, absolute(self._call("fabs", value.code), value)),
            Value(self._call("atan2", small.code, scaled_to(positive, 2).code), -1.58, 1.58),
            spanning(self._call("pow", positive.code, power.code),
                     [positive.lo ** power.lo, positive.hi ** power.lo]),
        ])

    def _stepped(self, value: Value, _depth: int) -> Value:
        # Shifted, since a value that is exactly zero would always lie on a step.
        x = add(scaled_to(value, self.rng.uniform(3, 12)), constant(self.rng.uniform(-0.4, -0.1)))

        def off_grid(step: float, code: str = x.code) -> str:
            return f"OFF_GRID({code}, {step})"

        castable = off_grid(1, f"CASTABLE({x.code})")
        whole = self.rng.choice([
            f"((F)(int){castable})", f"((D)(short){castable})",
            self._call(self.rng.choice(["floor", "ceil", "trunc"]), off_grid(1)),
            self._call("round", off_grid(0.5))])
        if self.rng.random() < 0.2:
            return Value(self._call("fmod", off_grid(1.5), "1.5f"), -1.5, 1.5)
        return Value(whole, x.lo - 1, x.hi + 1)

    def _selected(self, value: Value, depth: int) -> Value:
        other = self._partner(value, depth)
        return either(f"({self.condition()} ? {value.code} : {other.code})", value, other)
