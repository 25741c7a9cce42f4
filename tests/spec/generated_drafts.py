"""A random draft, written in any format, with a record of what a reader of it would see."""

import zlib
from random import Random
from string import ascii_lowercase
from textwrap import wrap

import documents as word
from documents import image_at, pdf_file, text_at

HEADINGS = ["Setting Up", "Sailing", "Mooring"]
UNSEEN = "unseen 77"


class Writer:
    """Each subclass writes one format. A piece of a line is a word, or whatever it makes of one."""

    def __init__(self, seed):
        self.random, self.parts, self.notes = Random(seed), [], []
        self.seen, self.rows, self.unread, self.labels = [], [], [], []

    def word(self, *, is_first=False):
        text = "".join(self.random.choices(ascii_lowercase, k=self.random.randint(5, 8)))
        self.seen.append(text.title() if is_first else text)
        return self.seen[-1]

    def number(self):
        # These are the numbers that lists and pages have too.
        self.seen.append(str(self.random.randint(1, 6)))
        return self.seen[-1]

    def sentence(self):
        noted = len(self.notes)
        pieces = self.words()
        self.seen += self.notes[noted:]
        return pieces

    def words(self):
        pieces = [self.word(is_first=True)]
        for _ in range(self.random.randint(1, 3)):
            pieces += [self.random.choice([self.number, *self.specials()])(), self.word()]
        if self.random.random() < 0.5:
            return [*pieces, f"{self.word()}."]
        self.seen.append("a")
        return [*pieces, "a", f"{self.number()}."]

    def named(self, what, written):
        self.unread.append((what, self.place()))
        return written

    def place(self):
        return f"under “{self.section}”"

    def write(self, path):
        for self.section in HEADINGS:
            self.heading(self.section)
            self.seen += self.section.split()
            for kind in ["paragraph", *self.random.sample(["table", "bullets", "numbers"], 2)]:
                count = self.random.randint(2, 4)
                if kind == "table":
                    self.table(
                        [self.row(has_a_gap=n > 0 and self.has_gaps()) for n in range(count)]
                    )
                elif kind != "paragraph":
                    self.items([self.sentence() for _ in range(count)], kind == "numbers")
                    self.labels += [f"{n + 1}. " for n in range(count) if kind == "numbers"]
                self.paragraph([piece for _ in range(count) for piece in self.sentence()])
        self.save(path)
        return path

    def has_gaps(self):
        return self.random.random() < 0.4

    def row(self, *, has_a_gap):
        first = self.number()
        text = "" if has_a_gap else f"{self.word(is_first=True)}. {self.word(is_first=True)}."
        self.rows.append([first, text, self.number()])
        return self.rows[-1]

    def one_of(self, *forms):
        return self.random.choice(forms).format(UNSEEN)


class Text(Writer):
    def specials(self):
        return [lambda: f"[-{UNSEEN}-]".replace(" ", ""), lambda: self.named("a symbol", "\uf086")]

    def place(self):
        return "line "

    def heading(self, text):
        self.parts.append(text)

    def wrapped(self, pieces):
        width = self.random.randint(25, 60)
        return "\n".join(
            wrap(" ".join(pieces), width, break_long_words=False, break_on_hyphens=False)
        )

    def paragraph(self, pieces):
        self.parts.append(self.wrapped(pieces))

    def items(self, items, is_numbered):
        marks = (f"{n}." if is_numbered else "-" for n in range(1, 9))
        self.parts.append("\n".join(self.wrapped([next(marks), *it]) for it in items))

    def table(self, rows):
        between = self.random.choice(["\t", " | ", "     ", "\xa0" * 4])
        width = 0 if between in ("\t", " | ") else 20
        self.parts.append("\n".join(between.join([a, b.ljust(width), c]) for a, b, c in rows))

    def save(self, path):
        path.write_text("\n\n".join(self.parts), encoding="utf-8")


class Html(Text):
    place = Writer.place
    top = "<!DOCTYPE html><title>{0}</title><style>.x, #y b {{ display: none }}</style>"

    def specials(self):
        hidden = ["<s>{}</s>", "<del>{}</del>", "<!-- {} -->", "<span hidden>{}</span>"]
        hidden += ['<i class="x">{}</i>', '<b style="text-decoration: line-through">{}</b>']
        hidden += ['<sup><a href="#fn7">7</a></sup>', "<template>{}</template>", "&amp;&nbsp;"]
        fraction = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
        return [
            lambda: self.one_of(*hidden),
            lambda: self.one_of(*hidden),
            lambda: f"&#{ord(self.number())};",
            lambda: f"<math><mn>{self.number()}</mn></math>",
            lambda: self.named("an equation", fraction),
            lambda: self.named("a picture", self.one_of("<img>", '<img alt="{}">', "<svg></svg>")),
            lambda: self.named("a symbol", "&#xf086;"),
        ]

    def heading(self, text):
        self.parts.append(f"<h2>{text}</h2><script>go('{UNSEEN}')</script>")

    def paragraph(self, pieces):
        self.parts.append("<p>" + "\n".join(pieces))

    def items(self, items, is_numbered):
        tag = "ol" if is_numbered else "ul"
        self.parts.append(f"<{tag}>{''.join('<li>' + ' '.join(it) for it in items)}</{tag}>")

    def table(self, rows):
        self.parts.append(f"<table>{''.join('<tr><td>' + '<td>'.join(it) for it in rows)}</table>")

    def save(self, path):
        self.parts.insert(0, self.top.format(UNSEEN))
        super().save(path)


class Markdown(Html):
    top = "---\ntitle: {0}\ntags:\n  - {0}\n---\n<style>.x {{ display: none }}</style>\n\n[^0]: {0}"

    def specials(self):
        return [
            *super().specials(),
            lambda: f"~~{UNSEEN}~~",
            lambda: f"[{self.number()}](unseen.html)",
            lambda: self.named("a picture", self.one_of("![{}](p.png)", "![](p.png)")),
            self.note,
        ]

    def note(self):
        self.notes.append(f"Noted{len(self.notes)}")
        return f"[^{len(self.notes)}]"

    def heading(self, text):
        self.parts.append(f"## {text}")

    def paragraph(self, pieces):
        self.parts.append(" ".join(pieces))

    def items(self, items, is_numbered):
        self.parts.append("\n".join(" ".join(["1." if is_numbered else "*", *it]) for it in items))

    def table(self, rows):
        lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
        self.parts.append("\n".join(f"| {' | '.join(cells)} |" for cells in lines))

    def save(self, path):
        self.parts += [f"[^{number}]: {text}" for number, text in enumerate(self.notes, 1)]
        super().save(path)


class Word(Writer):
    def specials(self):
        marks = ["<w:strike/>", "<w:dstrike/>", "<w:vanish/>", '<w:rStyle w:val="Draft"/>']
        return [
            lambda: word.run(UNSEEN, self.random.choice(marks)),
            lambda: word.deleted(word.run(UNSEEN) + word.cite(0)),
            lambda: word.run(self.number(), '<w:strike w:val="0"/>'),
            lambda: word.equation(self.number()),
            lambda: self.named("an equation", word.equation(1, 2)),
            lambda: self.named("a picture", word.picture(self.one_of("", "{}"))),
            lambda: self.named("a symbol", word.SYMBOL),
            self.note,
        ]

    def note(self):
        self.notes.append(f"Noted{len(self.notes)}")
        return word.cite(len(self.notes))

    def runs(self, pieces):
        return word.run(" ").join(it if it[0] == "<" else word.run(it) for it in pieces)

    def heading(self, text):
        self.parts.append(word.styled(text))

    def paragraph(self, pieces):
        ends = ['<w:framePr w:dropCap="drop"/>', f"<w:rPr>{word.deleted('')}</w:rPr>"]
        if self.random.random() < 0.3:
            self.parts.append(word.paragraph(pieces[0][0], self.random.choice(ends)))
            pieces[0] = pieces[0][1:]
        self.parts.append(word.paragraph(self.runs(pieces)))

    def items(self, items, is_numbered):
        for number, pieces in enumerate(items, 1):
            typed = word.paragraph(self.runs([f"{number}.", *pieces]))
            self.parts.append(
                typed if is_numbered else word.styled(self.runs(pieces), "ListBullet")
            )

    def table(self, rows):
        self.parts.append(word.table(rows))

    def save(self, path):
        word.word_xml(path, "".join(self.parts), [UNSEEN, *self.notes])


class Pdf(Text):
    """Its parts are lines. "#" stands for a picture, "~" for a struck word, and "^" for a mark."""

    def specials(self):
        return [lambda: self.named("a picture", "##"), lambda: "~~~~~~", lambda: f"{self.word()}^"]

    def place(self):
        return "page "

    def has_gaps(self):
        return False

    def table(self, rows):
        self.parts += [f"{face:6}{effect:24}{last}" for face, effect, last in rows]

    def drawn(self, line, y):
        drawing, x = b"", 60
        for piece in line.split(" "):
            text = piece.removesuffix("^")
            if text == "##":
                drawing += image_at(x, y - 2, 12)
            elif text:
                drawing += text_at(x, y, text.replace("~~~~~~", "unseen"))
            drawing += b"%d %d 36 0.5 re f " % (x, y + 3) if "~" in text else b""
            drawing += text_at(x + 6 * len(text), y + 4, "7", 6) if text != piece else b""
            x += 6 * len(piece) + 6 - 2 * (text != piece)
        return drawing

    def save(self, path):
        lines, length = "\n".join(self.parts).split("\n"), self.random.randint(9, 25)
        is_numbered, pages = self.random.random() < 0.5, []
        for number, start in enumerate(range(0, len(lines), length), 1):
            page = [self.drawn(it, 780 - 14 * n) for n, it in enumerate(lines[start:][:length])]
            page += [text_at(290, 40, str(number))] * is_numbered + [text_at(-900, 400, UNSEEN)]
            pages.append(zlib.compress(b"".join(page)))
        pdf_file(path, pages)


WRITERS = {".txt": Text, ".html": Html, ".md": Markdown, ".docx": Word, ".pdf": Pdf}
