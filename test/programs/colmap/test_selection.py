"""Which pairs are matched, and what is refused before any work."""

import contextlib
import itertools
import sqlite3
import unicodedata
from unittest import mock

import numpy as np
from support import MAX_IMAGES, Case, contents, pairs_of, query, read_pair, street

NAMES = ["d.jpg", "my house 2.jpg", "Zürich/東京.jpg", "a.jpg", "#1.jpg"]


class Selection(Case):
    def setUp(self):
        super().setUp()
        self.create(street(5, 200), names=NAMES)
        self.list = self.folder / "pairs.txt"

    def test_all_pairs_whatever_the_block_size(self):
        self.run_command()
        self.assertEqual(pairs_of(self.path, "rows"), set(itertools.combinations(range(1, 6), 2)))
        expected = contents(self.path)
        self.create(street(5, 200), names=NAMES)
        with (
            mock.patch("svmcv.colmap.matching.BLOCK_SIZE", 3),
            mock.patch("svmcv.colmap.workers.LOCAL_TASK_SIZE", 2),
        ):
            self.run_command("--threads", 3)
        self.assertEqual(contents(self.path), expected)

    def test_a_window_follows_the_names(self):
        self.run_command("--window", 1)
        self.assertEqual(pairs_of(self.path), {(3, 5), (3, 4), (1, 4), (1, 2)})
        self.assertIn("skipping 4 of 7 pairs", self.run_command("--window", 2))

    def test_a_list_as_people_type_it(self):
        text = (
            "# my pairs\r\n\r\n  a.jpg \t d.jpg \r\nd.jpg a.jpg\r\na.jpg a.jpg\r\n#1.jpg a.jpg\r\n"
            f"# d.jpg #1.jpg\r\nmy house 2.jpg {unicodedata.normalize('NFD', NAMES[2])}"
        )
        self.list.write_bytes(text.encode("utf-8-sig"))
        self.run_command("--pairs", self.list)
        self.assertEqual(pairs_of(self.path), {(1, 4), (4, 5), (2, 3)})
        self.assert_matched((1, 4), recall=0.8)  # the columns follow the ids, not the list

    def test_a_bad_list_is_refused(self):
        for text, message in (
            (b"a.jpg d.jpg\na.jpg x.jpg", "line 2: the database has no image 'x.jpg'"),
            (b"a.jpg,d.jpg", "line 1: 'a.jpg,d.jpg' is not two of the database's image names"),
            (b"a.jpg d.jpg a.jpg", "line 1"),
            (b"# nothing\n", "lists no pairs"),
            ("a.jpg d.jpg".encode("utf-16"), "save it as UTF-8"),
        ):
            self.list.write_bytes(text)
            self.assert_refused(message, "--pairs", self.list)
        self.assert_refused("cannot read .*none.txt", "--pairs", self.folder / "none.txt")

    def test_a_tab_settles_a_line_with_two_readings(self):
        self.create(street(4, 200), names=["a", "b c", "a b", "c"])
        self.list.write_text("a b c")
        self.assert_refused("put a tab", "--pairs", self.list)
        self.list.write_text("a b\tc")
        self.run_command("--pairs", self.list)
        self.assertEqual(pairs_of(self.path), {(3, 4)})

    def test_images_without_features_wait_for_them(self):
        query(self.path, "DELETE FROM descriptors WHERE image_id = 4")
        query(self.path, "UPDATE keypoints SET rows = 0, data = NULL WHERE image_id = 5")
        self.assertIn("without features: 2, such as 'a.jpg'", self.run_command())
        self.assertEqual(pairs_of(self.path), {(1, 2), (1, 3), (2, 3)})

    def test_imported_matches_are_verified_and_stay(self):
        _, *right = np.intersect1d(self.seen[1], self.seen[2], return_indices=True)
        right = np.transpose(right)[1:]
        wrong = np.column_stack([np.flatnonzero(self.seen[i] < 0)[:20] for i in (1, 2)])
        row = (MAX_IMAGES + 2, 80, 2, np.vstack([right[:60], wrong]).astype(np.uint32).tobytes())
        query(self.path, "INSERT INTO matches VALUES (?, ?, ?, ?)", *row)
        self.run_command()
        self.assertEqual(contents(self.path)[0][0], row)
        self.assertIn(len(read_pair(self.path, (1, 2))[1]), range(55, 62))
        self.assert_matched((1, 2), recall=0)

    def test_imported_matches_of_other_keypoints_are_an_error(self):
        data = np.full((20, 2), 10**6, np.uint32).tobytes()
        query(self.path, "INSERT INTO matches VALUES (?, 20, 2, ?)", MAX_IMAGES + 2, data)
        self.assertRegex(self.run_command(status=1), "matches of 'd.jpg' and 'my house 2.jpg'")


class BadDatabases(Case):
    def test_missing(self):
        self.assertIn("is not a file", self.run_command(status=1))
        self.assertFalse(self.path.exists())

    def test_foreign(self):
        self.path.write_text("a letter, and no database")
        self.assert_refused("not a database")
        self.path.unlink()
        query(self.path, "CREATE TABLE recipes (name)")
        self.assert_refused("not a database of COLMAP 3.7 or later: it has no table cameras")

    def test_locked(self):
        self.create(street(2, 50))
        with (
            contextlib.closing(sqlite3.connect(self.path)) as other,
            mock.patch("svmcv.colmap.database.LOCK_TIMEOUT", 0.05),
        ):
            other.execute("BEGIN IMMEDIATE")
            self.assertRegex(self.run_command(status=1), "is locked; close the program")
        self.assertEqual(contents(self.path), [[], []])

    def test_featureless_or_damaged(self):
        for change, message in (
            ("DELETE FROM descriptors", "0 of the database's 2 images .* feature_extractor"),
            ("DELETE FROM images", "0 of the database's 0 images"),
            ("DELETE FROM cameras", "camera of '001.jpg' is damaged"),
            ("UPDATE cameras SET params = zeroblob(32)", "PINHOLE takes 4 finite parameters"),
            ("UPDATE cameras SET params = zeroblob(7)", "camera of '001.jpg' is damaged"),
            ("UPDATE keypoints SET data = substr(data, 5)", "features of '001.jpg' are damaged"),
            ("UPDATE descriptors SET rows = 3", "keypoints but 3 descriptors"),
            ("UPDATE descriptors SET data = NULL", "descriptors in 0 bytes"),
            (
                "UPDATE descriptors SET cols = 1, data = zeroblob(rows) WHERE image_id = 2",
                "'001.jpg' and '002.jpg' have descriptors of different kinds",
            ),
        ):
            with self.subTest(change):
                self.create(street(2, 50))
                query(self.path, change)
                self.assert_refused(message)
