"""Random annotated programs whose annotations are true by construction.

Each statement computes an interval for whatever it stores, and puts a variable in scope only
once nothing will store to it again. A kernel depends on its seed and its size alone.
"""
import math
import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from expressions import Expressions, Value, add, constant, either, multiply, scaled_to, subtract
from hazards import HAZARDS, Site

# The prelude runs each kernel this often.
ROWS = 64
MAX_NESTING = 2


@dataclass(frozen=True)
class Array:
    name: str
    type: str
    length: int
    element: Value

    def at(self, index: str) -> Value:
        return either(f"{self.name}[{index}]", self.element)


@dataclass
class Block:
    values: list[Value]
    arrays: list[Array]
    depth: int
    lines: list[str] = field(default_factory=list)


def _ends(value: Value) -> str:
    """A little wider than the interval, for the roundings of float."""
    slack = value.magnitude / 200 + 1e-12
    return f"{value.lo - slack:.6g}, {value.hi + slack:.6g}"


class Kernel:
    def __init__(self, seed: int, outputs: int = 1) -> None:
        self.seed = seed
        self._rng = random.Random(seed)
        # Doubles mostly stay as they are, so most kernels have only floats.
        self.types = self._rng.choices(["F", "FFD", "D"], [7, 2, 1])[0]
        self._names = 0
        self._definitions: list[str] = []
        self._block = Block([], [], 0)
        self.outputs = self._write_runner(outputs)
        self.source = self._with_own_types("\n".join(self._definitions))

    def _with_own_types(self, source: str) -> str:
        if len(self.types) == 1:
            source = re.sub(r"\b[FD](?=M?\b)", self.types, source)
        return re.sub(r"\bW\b", "D", source)

    def _name(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}_{self.seed}"

    def _type(self) -> str:
        return self._rng.choice(self.types)

    def _emit(self, *lines: str) -> None:
        self._block.lines += lines

    def _publish(self, *values: Value) -> None:
        self._block.values += values

    @property
    def _draw(self) -> Expressions:
        return Expressions(self._rng, self._block.values)

    def _like(self, value: Value) -> Value:
        return scaled_to(self._draw.any(), value.magnitude * self._rng.uniform(0.5, 2))

    @contextmanager
    def _inside(self, block: Block) -> Iterator[Block]:
        outer, self._block = self._block, block
        yield block
        self._block = outer

    def _nested(self, values: list[Value]) -> Block:
        """A block, with some statements in it, that sees `values` too."""
        outer = self._block
        with self._inside(Block(outer.values + values, outer.arrays[:], outer.depth + 1)) as block:
            self._statements(self._rng.randrange(2))
        return block

    def _emit_block(self, head: str, block: Block, *closing: str) -> None:
        self._emit(head + " {", *(f"  {line}" for line in [*block.lines, *closing]), "}")

    def _define(self, head: str, block: Block, *closing: str) -> None:
        body = "".join(f"  {line}\n" for line in [*block.lines, *closing])
        self._definitions.append(f"{head} {{\n{body}}}")

    def _pattern(self, value: Value) -> str:
        ranged = f"range({_ends(value)})"
        words = self._rng.choices(["", ranged, f"{ranged} final", f"{ranged} disabled"],
                                  [12, 4, 3, 1])[0]
        return f"scalar({words})"

    def _annotation(self, value: Value) -> str:
        return f' ANN("{self._pattern(value)}")' if self._rng.random() < 0.6 else ""

    def _expect(self, value: Value) -> str:
        return f"EXPECT({value.code}, {_ends(value)});"

    def _loop(self, array: Array | None = None) -> tuple[str, str, int, Block, Value]:
        """A loop's head, its index, its most trips, its body and a term made in it."""
        index = self._name("i")
        source = self._rng.choice(self._block.arrays)
        trips = array.length if array else source.length
        limit = f"{trips}"
        if not array and self._rng.random() < 0.3:
            limit = f"1 + (int)(pick[{self._rng.randrange(3)}] % {trips})"
        element = source.at(index if trips <= source.length else f"{index} % {source.length}")
        body = self._nested([Value(f"((F){index})", 0, trips - 1), element])
        with self._inside(body):
            term = add(element, self._like(element)) if self._rng.random() < 0.5 \
                else multiply(element, self._draw.any(1))
        return f"for (int {index} = 0; {index} < {limit}; {index}++)", index, trips, body, term

    def _statements(self, count: int) -> None:
        makers = [self._variable, self._global, self._alias, self._struct, self._shared_helper]
        if self._block.depth < MAX_NESTING:
            makers += [self._variable, self._branch, self._sum, self._sum, self._feedback,
                       self._array, self._update_in_place, self._call]
        if not self._block.depth:
            makers += [self._hazard] * 7
        for _ in range(count):
            self._rng.choice(makers)()

    def _variable(self) -> None:
        value = self._draw.any(3)
        stored = either(self._name("v"), value)
        self._emit(f"{self._type()} {stored.code}{self._annotation(value)} = {value.code};",
                   self._expect(stored))
        self._publish(stored)

    def _hazard(self) -> None:
        name, array = self._name("h"), self._rng.choice(self._block.arrays)
        site = Site(self._rng, name, self._type(), self._draw.any(1),
                    array.at(f"{name}i % {array.length}"), self._annotation)
        lines, result = self._rng.choice(HAZARDS)(site)
        self._emit(*lines, self._expect(result))
        self._publish(result)

    def _global(self) -> None:
        value, getter, kind = self._draw.any(), self._name("get"), self._type()
        stored = either(self._name("g"), value, constant(0))
        self._definitions += [f"static {kind} {stored.code}{self._annotation(stored)};",
                              f"static {kind} {getter}(void) {{ return {stored.code}; }}"]
        self._emit(f"{stored.code} = {value.code};", self._expect(stored))
        self._publish(either(f"{getter}()", value))

    def _branch(self) -> None:
        condition, then, otherwise = self._draw.condition(), self._nested([]), self._nested([])
        with self._inside(then):
            first = self._draw.any()
        with self._inside(otherwise):
            second = self._like(first)
        stored = either(self._name("v"), first, second)
        self._emit(f"{self._type()} {stored.code}{self._annotation(stored)};")
        self._emit_block(f"if ({condition})", then, f"{stored.code} = {first.code};")
        self._emit_block("else", otherwise, f"{stored.code} = {second.code};")
        self._emit(self._expect(stored))
        self._publish(stored)

    def _sum(self) -> None:
        head, _, trips, body, term = self._loop()
        start = self._like(term) if self._rng.random() < 0.3 else constant(0)
        total = Value(self._name("sum"), start.lo + trips * min(0, term.lo),
                      start.hi + trips * max(0, term.hi))
        # A range that isn't final need only cover the first value.
        annotation = self._rng.choice([self._annotation(total),
                                       f' ANN("scalar(range({_ends(start)}))")'])
        self._emit(f"{self._type()} {total.code}{annotation} = {start.code};")
        self._emit_block(head, body, f"{total.code} += {term.code};", self._expect(total))
        self._publish(total)

    def _feedback(self) -> None:
        head, _, _, body, term = self._loop()
        gain = constant(self._rng.uniform(-0.9, 0.95))
        limit = term.magnitude / (1 - gain.magnitude)
        state = Value(self._name("state"), -limit, limit)
        fed_back = self._rng.choice([state.code, state.code, f"FM(fabs)({state.code})"])
        final = f' ANN("scalar(range({_ends(state)}) final)")' if self._rng.random() < 0.8 else ""
        self._emit(f"{self._type()} {state.code}{final} = 0;")
        self._emit_block(head, body, f"{state.code} = {gain.code} * {fed_back} + {term.code};",
                         self._expect(state))
        self._publish(state)

    def _declare_array(self, array: Array, annotation: str) -> None:
        kind, name, length = array.type, array.name, array.length
        self._emit(self._rng.choice([
            f"{kind} {name}[{length}]{annotation};",
            f"static {kind} {name}[{length}]{annotation};",
            f"{kind} {name}[{length} + pick[0] % 2]{annotation};",
            f"{kind} *{name}{annotation} = malloc({length} * sizeof({kind}));"]))

    def _publish_array(self, array: Array) -> None:
        self._block.arrays.append(array)
        self._publish(array.at(f"pick[{self._rng.randrange(3)}] % {array.length}"))

    def _array(self) -> None:
        shape = Array(self._name("a"), self._type(), self._rng.randint(2, 12), constant(0))
        head, index, _, body, term = self._loop(shape)
        array = Array(shape.name, shape.type, shape.length, term)
        self._declare_array(array, self._annotation(term))
        element = array.at(index)
        self._emit_block(head, body, f"{element.code} = {term.code};", self._expect(element))
        self._publish_array(array)

    def _update_in_place(self) -> None:
        """A running sum through two pointers that may be one."""
        source = self._rng.choice(self._block.arrays)
        reach = source.element.magnitude * source.length
        copy = Array(self._name("a"), source.type, source.length, Value("", -reach, reach))
        function = self._name("accumulate")
        self._definitions.append(
            f"static void {function}({copy.type} *to, const {copy.type} *from, int n) {{\n"
            f"  for (int i = 1; i < n; i++)\n    to[i] += from[i - 1];\n}}")
        self._declare_array(copy, self._annotation(copy.element))
        other = self._rng.choice([copy.name, source.name,
                                  f"pick[1] % 2 ? {copy.name} : {source.name}"])
        self._emit(f"memcpy({copy.name}, {source.name}, {copy.length} * sizeof({copy.type}));",
                   f"{function}({copy.name}, {other}, {copy.length});",
                   self._expect(copy.at(f"{copy.length - 1}")))
        self._publish_array(copy)

    def _alias(self) -> None:
        kind, pointer, written = self._type(), self._name("p"), self._draw.any()
        targets = []
        for _ in range(2):
            first = self._like(written)
            target = either(self._name("v"), first, written)
            self._emit(f"{kind} {target.code}{self._annotation(target)} = {first.code};")
            targets.append(target)
        self._emit(f"{kind} *{pointer} = {self._draw.condition()} ? "
                   f"&{targets[0].code} : &{targets[1].code};",
                   f"*{pointer} = {written.code};", *map(self._expect, targets))
        self._publish(either(f"(*{pointer})", written), *targets)

    def _struct(self) -> None:
        kind, name, copy, function = (self._name(stem) for stem in ("S", "s", "s", "mix"))
        x, y, z0 = (self._draw.any() for _ in range(3))
        z1 = self._like(z0)
        z = either("", z0, z1)
        product = multiply(either("s->x", x), either("s->z[s->tag]", z))
        self._definitions += [
            f"typedef struct {{ {self._type()} x; int tag; {self._type()} y; F z[2]; }} {kind};",
            f"{self._linkage()} {kind} {function}({kind} value) {{\n"
            f"  {kind} *s = &value;\n  s->y = {product.code};\n  return value;\n}}"]
        patterns = f"{self._pattern(x)}, void, {self._pattern(y)}, {self._pattern(z)}"
        annotation = f' ANN("struct[{patterns}]")' if self._rng.random() < 0.6 else ""
        self._emit(f"{kind} {name}{annotation} = "
                   f"{{{x.code}, pick[2] % 2, {y.code}, {{{z0.code}, {z1.code}}}}};",
                   f"{kind} {copy} = {function}({name});")
        fields = [either(f"{name}.y", y), either(f"{copy}.x", x),
                  either(f"{copy}.z[pick[0] % 2]", z), either(f"{copy}.y", product)]
        self._emit(*map(self._expect, fields))
        self._publish(*fields)

    def _linkage(self) -> str:
        return self._rng.choice(["static", "static __attribute__((noinline))"])

    def _call(self) -> None:
        function, kind = self._name("f"), self._type()
        first = [self._draw.any(1) for _ in range(self._rng.randint(1, 3))]
        calls = [first, [self._like(argument) for argument in first]][:self._rng.randint(1, 2)]
        parameters = [either(self._name("x"), *arguments) for arguments in zip(*calls)]
        given = self._rng.choice(self._block.arrays)
        array = Array(self._name("a"), given.type, given.length, given.element)
        with self._inside(Block(parameters[:], [array], self._block.depth + 1)) as body:
            self._statements(self._rng.randint(1, 2))
            result = self._draw.any()
        declared = "".join(f"{self._type()} {p.code}{self._annotation(p)}, " for p in parameters)
        head = f"{self._linkage()} {kind} {function}({declared}const {array.type} *{array.name})"
        self._define(head, body, f"return {result.code};")
        callee = function
        if self._rng.random() < 0.2:
            callee = self._name("pointer")
            self._definitions.append(f"static __typeof__({function}) *{callee} = {function};")
        for arguments in calls:
            stored = either(self._name("v"), result)
            passed = ", ".join([*(argument.code for argument in arguments), given.name])
            self._emit(f"{kind} {stored.code} = {callee}({passed});", self._expect(stored))
            self._publish(stored)

    def _shared_helper(self) -> None:
        """One function called with tiny and with huge values."""
        function, kind = self._name("f"), self._type()
        operation = self._rng.choice([add, subtract, multiply])
        body = operation(Value("x", 0, 0), Value("y", 0, 0)).code
        self._definitions.append(
            f"{self._linkage()} {kind} {function}({kind} x, {kind} y) {{ return {body}; }}")
        for size in (1e-4, 1e4):
            x, y = (scaled_to(self._draw.any(1), size) for _ in range(2))
            stored = either(self._name("v"), operation(x, y))
            self._emit(f"{kind} {stored.code} = {function}({x.code}, {y.code});",
                       self._expect(stored))
            self._publish(scaled_to(stored, self._rng.uniform(1, 8)))

    def _input(self) -> tuple[Value, str]:
        """What makes an input, and its annotation. Some ranges end on a power of two."""
        exponent = self._rng.randint(-8, 10) - 22
        top = int(2 ** 22 * self._rng.choice([1, 1, 0.75, 0.625]))
        bottom = int(top * self._rng.choice([-1, -1, -0.25, 0, 0, 0.125, 0.5, -2]))
        unit = 2.0 ** exponent
        lo, hi = bottom * unit, top * unit
        code = self._rng.choice([f"sensed({bottom}, {top}, {exponent})",
                                 f"COMPUTED({bottom}, {top}, {exponent}, 0x1p{exponent}f)"])
        return Value(code, lo, hi), f' ANN("scalar(range({lo}, {hi}))")'

    def _write_runner(self, count: int) -> list[Value]:
        for _ in range(self._rng.randint(1, 3)):
            made, annotation = self._input()
            self._publish(either(self._name("in"), made))
            self._emit(f"{self._type()} {self._block.values[-1].code}{annotation} = {made.code};")
        made, annotation = self._input()
        array = Array(self._name("in"), self._type(), self._rng.randint(4, 24), made)
        self._declare_array(array, annotation)
        self._emit(f"for (int i = 0; i < {array.length}; i++)", f"  {array.name}[i] = {made.code};")
        self._publish_array(array)

        outputs = []
        for index in range(count):
            self._statements(self._rng.randint(1, 3))
            last = self._block.values[-1]
            outputs.append(last if self._rng.random() < 0.4 else add(last, self._like(last)))
            self._emit(f"{self._type()} out{index} ANN(\"target('out{index}_{self.seed}') "
                       f'scalar()") = {outputs[-1].code};')
        assert all(math.isfinite(output.magnitude) for output in outputs)
        printed = ", ".join(f"(double)out{index}" for index in range(count))
        self._define(f"__attribute__((noinline)) static void kernel{self.seed}(void)", self._block,
                     f'printf("{" %.17g" * count}\\n", {printed});')
        return outputs


def program(kernels: list[Kernel]) -> str:
    """Prints the rows of each kernel in turn."""
    runs = "".join(f"  RUN(kernel{kernel.seed}, {kernel.seed});\n" for kernel in kernels)
    return "\n".join([Path(__file__).with_name("prelude.h").read_text(),
                      *(kernel.source for kernel in kernels),
                      f"int main(void) {{\n{runs}  return 0;\n}}\n"])
