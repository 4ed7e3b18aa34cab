"""Running the Python examples of a page, and comparing the outputs that it shows with the real ones."""

import ast
import io
import re
import sys
import tokenize

# An example, and the block of text that may follow it at once.
EXAMPLE = re.compile(r"(?ms)^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?")
LOOKS_LIKE_A_VALUE = re.compile(r"""[-\d\[({'"]|(True|False|None)\b""")


def printed_by(code, namespace):
    """(line number, text) for each call of `print`, with the number of the call's last line."""
    calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    last_lines = {call.lineno: call.end_lineno for call in calls if getattr(call.func, "id", None) == "print"}
    printed = []

    def record(*values, **options):
        print(*values, **options, file=(text := io.StringIO()))
        printed.append((last_lines.get(sys._getframe(1).f_lineno), text.getvalue()))

    namespace["print"] = record
    exec(code, namespace)
    return printed


def comments_after_code(code):
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    found = (token for token in tokens if token.type == tokenize.COMMENT and token.line[: token.start[1]].strip())
    return {token.start[0]: token.string.removeprefix("#").strip() for token in found}


def wrong_outputs(page):
    """(what the page shows, what is printed) wherever they differ. The examples share one namespace."""
    namespace, wrong = {}, []
    for code, block in EXAMPLE.findall(page):
        printed, comments = printed_by(code, namespace), comments_after_code(code)
        for number, comment in comments.items():
            if real := "".join(text for line, text in printed if line == number).strip():
                if not re.fullmatch(re.escape(real) + r"(, [^\W\d].*)?", comment):
                    wrong.append((comment, real))
            elif LOOKS_LIKE_A_VALUE.match(comment):
                wrong.append((comment, "nothing: print the value, so that it can be compared"))
        rest = "".join(text for line, text in printed if line not in comments)
        if block and [*map(str.rstrip, block.splitlines())] != [*map(str.rstrip, rest.splitlines())]:
            wrong.append((block, rest))
    return wrong
