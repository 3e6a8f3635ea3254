"""Opens each format with its real reader, and compares it with the CSV of the same run.

Usage: read.py ROCKFALL
"""

import csv
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, ClassVar
from xml.etree import ElementTree

import numpy
import pedpy
import rasterio
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from pxr import Gf, Usd, UsdGeom, UsdShade
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

Row = dict[str, str]

SCENE = Path(__file__).with_name("scene.toml")
STEM = "a <run> & 'more' é"
EVERY = 7


def numbers(rows: list[Row], columns: str) -> NDArray[numpy.float64]:
    keys = columns.split()
    return numpy.array([[float(row[key]) for key in keys] for row in rows]).reshape(len(rows), len(keys))


def volume(mesh: UsdGeom.Mesh) -> float:
    """Negative if the faces look inward."""
    corners = numpy.array(mesh.GetPointsAttr().Get())[numpy.array(mesh.GetFaceVertexIndicesAttr().Get())]
    faces = numpy.split(corners, numpy.cumsum(mesh.GetFaceVertexCountsAttr().Get())[:-1])
    return float(sum(numpy.cross(face[1:-1], face[2:]).dot(face[0]).sum() for face in faces) / 6)


class Readers(unittest.TestCase):
    """A second of scene.toml."""

    rockfall: ClassVar[str]
    folder: ClassVar[Path]
    frames: ClassVar[dict[int, list[Row]]]

    @classmethod
    def scene(cls) -> str:
        return SCENE.read_text(encoding="utf-8")

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.folder / "scene.toml").write_text(cls.scene(), encoding="utf-8")
        outputs = [f"--out={STEM}.{extension}" for extension in ("csv", "npz", "usda", "pvd")]
        command = [cls.rockfall, "run", "scene.toml", "--backend=cpu", "--steps=60", f"--every={EVERY}", *outputs]
        subprocess.run(command, cwd=cls.folder, check=True, stdout=subprocess.DEVNULL)
        cls.frames = {step: [] for step in [*range(0, 60, EVERY), 60]}
        with (cls.folder / f"{STEM}.csv").open(newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                cls.frames[int(row["step"])].append(row)

    def stage(self) -> Usd.Stage:
        return Usd.Stage.Open(str(self.folder / f"{STEM}.usda"))

    def test_numpy(self) -> None:
        with numpy.load(self.folder / f"{STEM}.npz") as file:
            arrays = dict(file)
        width = max(map(len, self.frames.values()))
        self.assertEqual(arrays["position"].shape, (len(self.frames), width, 3))
        self.assertEqual(arrays["version"], 1)
        assert_array_equal(arrays["step"], list(self.frames))
        assert_allclose(arrays["time"], arrays["step"] / 60)
        names = dict(zip(arrays["body_id"], arrays["names"][arrays["body_name"]], strict=True))
        homes: dict[str, int] = {}
        for frame, rows in enumerate(self.frames.values()):
            ids = arrays["id"][frame]
            columns = [homes.setdefault(row["id"], list(ids).index(int(row["id"]))) for row in rows]
            self.assertEqual([names[each] for each in ids[columns]], [row["name"] for row in rows])
            self.assertEqual((ids == -1).sum(), width - len(rows))
            for name, keys in {"position": "x y z", "rotation": "qx qy qz qw", "velocity": "vx vy vz"}.items():
                array = arrays[name][frame]
                assert_array_equal(array[columns], numbers(rows, keys).astype(array.dtype))
                self.assertTrue(numpy.isnan(array[ids == -1]).all())

    def test_vtk(self) -> None:
        sets = ElementTree.parse(self.folder / f"{STEM}.pvd").findall(".//DataSet")
        assert_allclose([float(each.attrib["timestep"]) * 60 for each in sets], list(self.frames))
        for each, rows in zip(sets, self.frames.values(), strict=True):
            path = self.folder / each.attrib["file"]
            self.assertEqual(ElementTree.parse(path).getroot().tag, "VTKFile")
            reader = vtkXMLPolyDataReader()
            complaints: list[str] = []
            reader.AddObserver("ErrorEvent", lambda *_, found=complaints, path=path: found.append(path.name))
            reader.SetFileName(str(path))
            reader.Update()
            cloud = reader.GetOutput()
            self.assertEqual((complaints, cloud.GetNumberOfPoints(), cloud.GetNumberOfVerts()), ([], *[len(rows)] * 2))
            if not rows:
                continue
            assert_array_equal(vtk_to_numpy(cloud.GetPoints().GetData()), numbers(rows, "x y z"))
            data = cloud.GetPointData()
            for name, keys in {
                "id": "id",
                "velocity": "vx vy vz",
                "orientation": "qw qx qy qz",
                "mass": "mass",
            }.items():
                assert_allclose(vtk_to_numpy(data.GetArray(name)).reshape(len(rows), -1), numbers(rows, keys), 1e-6)
            names = [data.GetAbstractArray("name").GetValue(point) for point in range(len(rows))]
            self.assertEqual(names, [row["name"] for row in rows])
            self.assertAlmostEqual(data.GetArray("radius").GetValue(len(rows) - 1), 0.3)

    def test_usd(self) -> None:
        stage = self.stage()
        self.assertAlmostEqual(stage.GetEndTimeCode() / stage.GetTimeCodesPerSecond(), 1)
        self.assertEqual(stage.GetCompositionErrors(), [])
        instancer = UsdGeom.PointInstancer.Get(stage, "/World/Bodies")
        self.assertEqual(bool(instancer), any(self.frames.values()))
        for step, rows in self.frames.items() if instancer else ():
            time = step / EVERY
            prototypes = [stage.GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
            ids, indices = instancer.GetIdsAttr().Get(time), instancer.GetProtoIndicesAttr().Get(time)
            self.assertEqual(len(ids), max(map(len, self.frames.values())))
            names = {each: prototypes[index].GetDisplayName() for each, index in zip(ids, indices, strict=True)}
            alive = [each for each in ids if each >= 0]
            placed = dict(zip(alive, instancer.ComputeInstanceTransformsAtTime(time, time), strict=True))
            self.assertEqual(len(placed), len(rows))
            for row in rows:
                matrix = placed[int(row["id"])] * instancer.ComputeLocalToWorldTransform(time)
                self.assertEqual(names[int(row["id"])], row["name"])
                assert_allclose(matrix.ExtractTranslation(), numbers([row], "x y z")[0], rtol=0, atol=1e-5)
                turn = Gf.Matrix3d(Gf.Quatd(*numbers([row], "qw qx qy qz")[0]))
                assert_allclose(matrix.ExtractRotationMatrix(), turn, atol=2e-3)


class Shapes(Readers):
    def test_usd_shapes_are_true_to_size_and_colour(self) -> None:
        stage = self.stage()
        shapes = [prim.GetChildren()[0] for prim in stage.GetPrimAtPath("/World/Bodies/Prototypes").GetChildren()]
        halves = [UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(shape), 0)[1] for shape in shapes]
        expected = [[0.1] * 3, [0.3, 0.2, 0.1], [0.2, 0.6, 0.2], [0.3, 0.25, 0.3], [0.75] * 3, [0.3] * 3]
        assert_allclose(halves, expected, atol=1e-6)
        ball = 4 / 3 * numpy.pi
        log, barrel = ball * 0.2**3 + numpy.pi * 0.2**2 * 0.8, numpy.pi * 0.3**2 * 0.5
        volumes = [ball * 0.1**3, 0.048, log, barrel, 1 / 6, ball * 0.3**3]
        assert_allclose([volume(UsdGeom.Mesh(shape)) for shape in shapes], volumes, rtol=0.03)
        material, _ = UsdShade.MaterialBindingAPI(shapes[1]).ComputeBoundMaterial()
        self.assertEqual(material.ComputeSurfaceSource()[0].GetInput("diffuseColor").Get(), (1, 0, 0))

    def test_usd_statics_stand_until_removed(self) -> None:
        stage = self.stage()
        statics = stage.GetPrimAtPath("/World/Statics").GetChildren()
        ground, wall, shelf, ramp = map(UsdGeom.Imageable, statics)
        self.assertEqual([each.ComputePurpose() for each in (ground, wall)], ["default", "guide"])
        self.assertEqual([shelf.ComputeVisibility(time) for time in (4, 5)], ["inherited", "invisible"])
        bounds = ramp.ComputeWorldBound(0, "default").ComputeAlignedRange()
        assert_allclose(bounds.GetMax(), [6, 1, -1], atol=1e-6)
        for static in statics:
            self.assertTrue(UsdShade.MaterialBindingAPI(static.GetChildren()[0]).ComputeBoundMaterial()[0])


class FarAndDyingOut(Readers):
    @classmethod
    def scene(cls) -> str:
        return """[[body]]
            shape = { type = "sphere", radius = 0.3 }
            position = [5000000.123, 0, 0]
            grid = { count = [2, 1, 1], spacing = 1 }
            lifetime = 0.5"""


class Empty(Readers):
    @classmethod
    def scene(cls) -> str:
        return ""


class Trajectories(unittest.TestCase):
    def test_pedpy_reads_a_walker_and_not_a_ball(self) -> None:
        scene = """body = [{ shape = { type = "sphere", radius = 0.3 }, position = [9, 1, -1] }]
            [crowd]
            walkable = "POLYGON ((0 0, 20 0, 20 4, 0 4, 0 0))"
            goal = [{ name = "end", area = "POLYGON ((19 0, 20 0, 20 4, 19 4, 19 0))" }]
            group = [{ positions = [[1, 3]], goal = "end", speed = 1.5, speed_sd = 0 }]"""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "scene.toml").write_text(scene)
            options = ["--backend", "cpu", "--steps", "123", "--every", "6", "--out", "out.txt"]
            subprocess.run([Readers.rockfall, "run", "scene.toml", *options], cwd=folder, check=True)
            read = pedpy.load_trajectory(trajectory_file=Path(folder, "out.txt"))
        self.assertEqual((read.frame_rate, list(read.data.frame)), (10, list(range(21))))
        assert_allclose(read.data.y, 3, atol=0.01)
        assert_allclose(read.data.x[20] - read.data.x[10], 1.5, atol=0.01)


class Maps(unittest.TestCase):
    """A ball hangs 3 m over a slope, in the third row and sixth column of its cells."""

    GRID = rasterio.Affine(2, 0, 2600000, 0, -2, 1200040)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_on(self, form: dict[str, Any]) -> subprocess.CompletedProcess[str]:
        options = {"crs": "EPSG:2056", "transform": self.GRID, "dtype": "float32", "nodata": -9999} | form
        name, point = options.pop("name"), options.pop("point", False)
        heights = numpy.add.outer(numpy.arange(20.0), 800 + 2 * numpy.arange(40.0))
        heights[15, 30] = options["nodata"]
        with rasterio.open(self.folder / name, "w", width=40, height=20, count=1, **options) as file:
            file.update_tags(AREA_OR_POINT="Point" if point else "Area")
            file.write(heights.astype(options["dtype"]), 1)
        scene = f"""static = [{{ shape = {{ type = "heightfield", file = "{name}" }} }}]
            [[body]]
            shape = {{ type = "sphere", radius = 0.3 }}
            position = [2600011, 815, -1200035]"""
        (self.folder / "scene.toml").write_text(scene)
        command = [Readers.rockfall, "run", "scene.toml", "--backend=cpu", "--steps=1", "--out=map.tif"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_the_map_lies_on_the_ground_however_that_was_saved(self) -> None:
        forms: list[dict[str, Any]] = [
            {"name": "plain.tif"},
            {"name": "point.tif", "point": True, "compress": "lzw", "dtype": "int16", "predictor": 2},
            {"name": "tiles.tif", "tiled": True, "blockxsize": 16, "blockysize": 16, "compress": "lzw"},
            {"name": "nan.tif", "nodata": numpy.nan, "dtype": "float64", "compress": "deflate", "predictor": 3},
            {"name": "big.tif", "bigtiff": "yes", "endianness": "big", "dtype": "uint16", "nodata": 0},
            {"name": "packed.tif", "compress": "packbits", "dtype": "int32"},
            {"name": "cloud.tif", "driver": "COG"},
            {"name": "text.asc"},
        ]
        for form in forms:
            with self.subTest(form["name"]):
                done = self.run_on(form)
                self.assertEqual(done.returncode, 0, done.stderr)
                with rasterio.open(self.folder / "map.tif") as file:
                    self.assertEqual((file.transform, file.crs.to_epsg()), (self.GRID, 2056))
                    self.assertEqual(file.descriptions, ("passes", "energy", "height", "deposits"))
                    bands = file.read(masked=True)
                assert_allclose(bands[[0, 2, 3], 2, 5], [1, 3, 1], atol=1e-3)
                self.assertEqual((bands[0].sum(), bands[0].mask.sum(), bands[0].mask[15, 30]), (1, 1, True))

    def test_what_is_no_grid_in_metres_is_refused(self) -> None:
        degrees = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.02, 0, 8, 0, -0.02, 46)}
        forms: list[tuple[str, dict[str, Any]]] = [
            ("degrees", {"name": "degrees.tif", **degrees}),
            ("degrees", {"name": "degrees.asc", **degrees}),
            ("feet", {"name": "feet.tif", "crs": "EPSG:2227"}),
            ("turned", {"name": "turned.tif", "transform": rasterio.Affine(2, 0.3, 2600000, 0.3, -2, 1200040)}),
        ]
        for word, form in forms:
            self.assertRegex(self.run_on(form).stderr, f"{form['name']}.*{word}.*gdalwarp")


if __name__ == "__main__":
    Readers.rockfall = str(Path(sys.argv.pop(1)).resolve())
    unittest.main(defaultTest=["Shapes", "FarAndDyingOut", "Empty", "Trajectories", "Maps"])
