"""Which pairs are matched, and what is refused before any work."""

import contextlib
import io
import itertools
import sqlite3
import unicodedata
from unittest import mock

import numpy as np
from support import MAX_IMAGES, Case, contents, pairs_of, query, read_pair, street
from svmcv.colmap import main
from svmcv.colmap.database import SCHEMA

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

    def test_a_score_or_a_comment_may_follow_the_names(self):
        self.list.write_text(
            "a.jpg d.jpg 0.93\nd.jpg my house 2.jpg\t12 7\na.jpg #1.jpg # not d.jpg\n"
            'my house 2.jpg a.jpg #north\n"#1.jpg"\t"my house 2.jpg"\t"0.5"'
        )
        self.run_command("--pairs", self.list)
        self.assertEqual(pairs_of(self.path), {(1, 4), (1, 2), (4, 5), (2, 4), (2, 5)})

    def test_a_name_that_begins_another_is_not_cut_short(self):
        self.create(street(3, 200), names=["a", "b", "b 2"])
        self.list.write_text("a b 2 0.5")
        self.assert_refused("put a tab", "--pairs", self.list)
        self.list.write_text("a b 2\na b 2 # near\na\tb 2\t0.5")
        self.run_command("--pairs", self.list)
        self.assertEqual(pairs_of(self.path), {(1, 3)})

    def test_a_bad_list_is_refused(self):
        for text, message in (
            (b"a.jpg d.jpg\na.jpg x.jpg", "line 2: the database has no image 'x.jpg'"),
            (b"a.jpg,d.jpg", "line 1: 'a.jpg,d.jpg' is not two of the database's image names"),
            (b"a.jpg d.jpg a.jpg", "line 1: .* more than two image names"),
            (b"a.jpg x.jpg # far", "line 1: the database has no image 'x.jpg'"),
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
        said = self.run_command()
        self.assertIn("without descriptors: 1, such as 'a.jpg'", said)
        self.assertIn("without features: 1, such as '#1.jpg'", said)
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

    def test_imported_matches_need_no_descriptors(self):
        query(self.path, "DELETE FROM descriptors")
        for pair in (1, 2), (2, 4):
            self.import_matches(pair)
        self.assertIn("matched 2 of 2 pairs", self.run_command())
        self.assertEqual(pairs_of(self.path), {(1, 2), (2, 4)})
        self.assert_matched((1, 2))
        self.assert_matched((2, 4))
        self.assertIn("skipping 2 of 2 pairs", self.run_command())

    def test_matches_that_colmap_4_has_not_verified_are_verified(self):
        self.import_matches((1, 2))
        for partner in 2, 3:  # COLMAP found no matches for the second
            row = (
                "INSERT INTO two_view_geometries (pair_id, rows, cols, config) VALUES (?, 0, 2, 0)"
            )
            query(self.path, row, MAX_IMAGES + partner)
        self.assertIn("skipping 1 of 10 pairs", self.run_command())
        self.assert_matched((1, 2))
        self.assertEqual(pairs_of(self.path, "config = 0"), {(1, 3)})

    def test_pairs_of_a_panorama_are_left_to_colmap(self):
        size = np.array([640.0, 320]).tobytes()
        query(self.path, "INSERT INTO cameras VALUES (2, 17, 640, 320, ?, 0)", size)
        query(self.path, "UPDATE images SET camera_id = 2 WHERE image_id IN (2, 5)")
        self.import_matches((1, 2))
        self.assertIn("EQUIRECTANGULAR images to COLMAP's own matcher: 2", self.run_command())
        self.assertEqual(pairs_of(self.path), {(1, 3), (1, 4), (3, 4)})

    def test_imported_matches_of_other_keypoints_are_an_error(self):
        data = np.full((20, 2), 10**6, np.uint32).tobytes()
        query(self.path, "INSERT INTO matches VALUES (?, 20, 2, ?)", MAX_IMAGES + 2, data)
        self.assert_refused("matches of 'd.jpg' and 'my house 2.jpg'")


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
            ("UPDATE cameras SET width = x'8002'", "camera of '001.jpg' is damaged: its width"),
            ("UPDATE cameras SET params = '500, 500, 320, 240'", "not a blob of doubles"),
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

    def test_damaged_inliers_or_rotations_are_refused_with_a_remedy_that_works(self):
        self.create(street(3, 200))
        self.run_command()
        whole, expected = self.path.read_bytes(), contents(self.path)
        for change in (
            "two_view_geometries SET data = NULL",
            "two_view_geometries SET data = substr(data, 4)",
            "svmcv_pairs SET rotations = substr(rotations, 9)",
            "svmcv_pairs SET rotations = 'none'",
        ):
            self.path.write_bytes(whole)
            query(self.path, f"UPDATE {change} WHERE pair_id = {MAX_IMAGES + 3}")
            self.assert_refused("inliers or rotations of '001.jpg' and '003.jpg' are damaged")
            query(self.path, self.run_command(status=1).partition("anew: ")[2])
            self.run_command()
            self.assertEqual(pairs_of(self.path, "rows"), {(1, 2), (1, 3), (2, 3)})
            self.assertEqual(contents(self.path)[0], expected[0])

    def test_no_value_in_any_column_ends_in_a_traceback(self):
        self.create(street(4, 60))
        self.import_matches((1, 4), wrong=3)
        self.run_command("--window", 2)
        whole = self.path.read_bytes()
        values = ["NULL", "'text'", "x'01'", "-1", "0.5", "1e300", "substr({0}, 2)"]
        values += ["CAST({0} AS TEXT)", "CAST(printf('%.*c', length({0}), '~') AS BLOB)"]
        for table in (*SCHEMA, "svmcv_pairs"):
            columns = query(self.path, "SELECT name FROM pragma_table_info(?)", table)
            for (column,), value in itertools.product(columns, values):
                self.path.write_bytes(whole)
                change = f"UPDATE {table} SET {column} = {value.format(column)}"
                with self.subTest(change), contextlib.redirect_stderr(io.StringIO()):
                    with contextlib.suppress(sqlite3.IntegrityError):
                        query(self.path, change)
                    self.assertIn(main([str(self.path), "--threads=1"]), (0, 1))
