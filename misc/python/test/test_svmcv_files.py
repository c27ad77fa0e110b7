"""Saving and loading, in both routes. test/test_files.cpp has the rest."""

import pickle
import re
import tempfile
import unittest
from pathlib import Path

import numpy as np
from svmcv_support import Malformed, Scene, svmcv


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        scene, matcher = Scene(), svmcv.CorrespondenceViewFilter.create(svmcv.METHOD_RIGID, 2.5)
        matcher.setCameras(np.diag([500.0, 510, 1]), np.full(5, 0.01), np.eye(3), None)
        self.saved = matcher, svmcv.findCorrespondenceViews(scene.src, scene.dst)[0]

    def test_what_is_saved_loads_alike(self):
        for saved in self.saved:
            for extension in ("yml", "xml", "json", "yml.gz"):
                path = str(self.folder / f"vue \u00e9.{extension}")
                saved.save(path)
                self.assertEqual(pickle.dumps(type(saved).load(path)), pickle.dumps(saved))

    def test_a_failure_names_the_file_and_the_cause(self):
        path = self.folder / "saved.yml"
        for saved, other in (self.saved, self.saved[::-1]):
            with self.assertRaisesRegex(Malformed, "absent.*No such file"):
                saved.save(str(self.folder / "absent" / "saved.yml"))
            with self.assertRaisesRegex(Malformed, "folder"):
                type(saved).load(str(self.folder))
            saved.save(str(path))
            with self.assertRaisesRegex(Malformed, f"holds {saved.getDefaultName()};"):
                type(other).load(str(path))
            text = path.read_bytes()
            for content, cause in ((text[: len(text) // 2], "cut short"), (b"", "empty")):
                path.write_bytes(content)
                with self.assertRaisesRegex(Malformed, f"{re.escape(str(path))}.*{cause}"):
                    type(saved).load(str(path))
