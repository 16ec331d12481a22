from unittest import TestCase

from plainwords import durations, lists, numbers, titles


class Durations(TestCase):
    def test_one_unit(self):
        self.assertEqual(durations.parse_duration("2h"), 7200)

    def test_format(self):
        self.assertEqual(durations.format_duration(3661), "1h1m1s")


class Numbers(TestCase):
    def test_ordinal(self):
        self.assertEqual(numbers.ordinal(22), "22nd")

    def test_plural(self):
        self.assertEqual(numbers.plural(2, "cat"), "2 cats")


class Lists(TestCase):
    def test_three_words(self):
        self.assertEqual(lists.join_words(["a", "b", "c"]), "a, b and c")


class Titles(TestCase):
    def test_slugify(self):
        self.assertEqual(titles.slugify("Hello, World!"), "hello-world")
