"""Runs one page's Python blocks in one namespace. Requests and answers are lines of JSON."""

import doctest
import json
import os
import sys
import traceback


def run(language, text, names):
    """Gives what went wrong, or nothing."""
    if language == "python":
        try:
            exec(compile(text, "<page>", "exec"), names)
        except Exception:
            return traceback.format_exc()
        return ""
    test = doctest.DocTestParser().get_doctest(text, {}, "page", None, 0)
    test.globs, report = names, []
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    doctest.DocTestRunner(optionflags=flags, verbose=False).run(test, out=report.append, clear_globs=False)
    return "".join(report)


if __name__ == "__main__":
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    sys.path[0] = ""
    names = {"__name__": "__main__"}
    for line in sys.stdin:
        language, text, environment = json.loads(line)
        os.environ.update(environment)
        os.chdir(environment["PWD"])
        print(json.dumps(run(language, text, names)), file=answers)
