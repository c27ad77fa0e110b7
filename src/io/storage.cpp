// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "storage.hpp"

#include "../base/mesh.hpp"
#include "storage_geometry.hpp"

#include <functional>

namespace cv {
namespace svmcv {
namespace {

//! Raise it when an older library would misread a new file.
const int FORMAT_VERSION = 2;

//! The last value. A YAML file that is cut short may still parse.
const char* const END_MARK = "views";

//! No number of a view is larger, so that none of its predictions can overflow.
const float MAX_PARAMETER = 1e12f;

//! Floats count this many nodes exactly.
const int MAX_MESH_NODES = 1 << 24;

void writeFloats(FileStorage& storage, const char* name, const float* values, int count)
{
    writeList(storage, name, std::vector<float>(values, values + count));
}

void writePairs(FileStorage& storage, const PairSpan& pairs)
{
    storage << "count" << pairs.size;
    writeFloats(storage, "x", pairs.x, pairs.size);
    writeFloats(storage, "y", pairs.y, pairs.size);
    writeFloats(storage, "u", pairs.u, pairs.size);
    writeFloats(storage, "v", pairs.v, pairs.size);
}

void writeFrame(FileStorage& storage, const char* name, const Frame& frame)
{
    storage << name << "{";
    storage << "origin" << frame.origin << "unit" << frame.unit << "extent" << frame.extent << "}";
}

void writeMesh(FileStorage& storage, const Mesh& mesh)
{
    storage << "mesh"
            << "{"
            << "corner" << mesh.corner << "step" << mesh.step << "columns" << mesh.offsets.cols
            << "rows" << mesh.offsets.rows;
    writeFloats(storage, "offsets", &mesh.offsets(0, 0).x, 2 * mesh.offsets.size().area());
    storage << "}";
}

void writeView(FileStorage& storage, const char* name, const View& view)
{
    const Tolerance& tolerance = view.tolerance;
    storage << name << "{";
    writeFloats(storage, "homography", view.homography.val, 9);
    storage << "bias" << view.bias << "basis" << view.basis << "gamma" << view.gamma << "bend"
            << view.bend << "noise2" << tolerance.noise2 << "drift2" << tolerance.drift2
            << "spacing2" << tolerance.spacing2 << "chance" << tolerance.chance;
    storage << "anchors"
            << "{";
    writePairs(storage, view.anchors.span());
    storage << "}";
    if (view.mesh)
        writeMesh(storage, *view.mesh);
    storage << "}";
}

void writePiece(FileStorage& storage, const Piece& piece)
{
    storage << "{"
            << "sheet" << piece.sheet << "significance" << piece.significance;
    if (piece.rough)
        storage << "rough" << 1;
    writeView(storage, "forward", piece.forward);
    writeView(storage, "backward", piece.backward());
    storage << "}";
}

//! The oldest version whose readers give the same answers.
int versionOf(const Model& model)
{
    const auto isNew = [](const Piece& piece) {
        return piece.rough || piece.forward.mesh || piece.backward().mesh;
    };
    return model.seamless || std::any_of(model.pieces.begin(), model.pieces.end(), isNew)
               ? 2
               : versionFor(model.geometry);
}

bool readFlag(const Section& section, const char* name)
{
    return !section[name].empty() && section.number(name, 0, 1) != 0;
}

Pairs readPairs(const Section& section, int least, int most, float limit)
{
    const int count = section.number("count", least, most);
    const std::vector<float> x = section.list("x", count, -limit, limit),
                             y = section.list("y", count, -limit, limit),
                             u = section.list("u", count, -limit, limit),
                             v = section.list("v", count, -limit, limit);
    Pairs pairs;
    pairs.resize(count);
    for (int i = 0; i < count; ++i)
        pairs.set(i, x[i], y[i], u[i], v[i]);
    return pairs;
}

Frame readFrame(const Section& section)
{
    const std::vector<double> origin = section.list<double>("origin", 2);
    const std::vector<float> extent = section.list("extent", 2, 0.f);
    Frame frame;
    frame.origin = Point2d(origin[0], origin[1]);
    frame.unit = section.number("unit", DBL_MIN);
    frame.extent = Size2f(extent[0], extent[1]);
    return frame;
}

std::shared_ptr<const Mesh> readMesh(const Section& section)
{
    Mesh mesh;
    const std::vector<float> corner = section.list("corner", 2, -MAX_PARAMETER, MAX_PARAMETER);
    mesh.corner = Point2f(corner[0], corner[1]);
    mesh.step = section.number("step", 1 / MAX_PARAMETER, MAX_PARAMETER);
    const int columns = section.number("columns", 2, MAX_MESH_NODES / 2);
    const int rows = section.number("rows", 2, MAX_MESH_NODES / columns);
    const std::vector<float> offsets =
        section.list("offsets", 2 * rows * columns, -MAX_PARAMETER, MAX_PARAMETER);
    mesh.offsets = Mat(offsets, true).reshape(2, rows);
    return std::make_shared<const Mesh>(std::move(mesh));
}

View readView(const Section& section)
{
    View view;
    view.homography = Matx33f(section.list("homography", 9, -MAX_PARAMETER, MAX_PARAMETER).data());
    const std::vector<float> bias = section.list("bias", 2, -MAX_PARAMETER, MAX_PARAMETER);
    view.bias = Point2f(bias[0], bias[1]);
    view.basis = section.number<int>("basis", BASIS_MULTIQUADRIC, BASIS_GAUSSIAN);
    view.gamma = section.number("gamma", 0.f, MAX_PARAMETER);
    view.bend = section.number("bend", 0.f);
    view.tolerance = {section.number("noise2", FLT_MIN), section.number("drift2", 0.f),
                      section.number("spacing2", FLT_MIN), section.number("chance", 0.f)};
    view.anchors = readPairs(section.section("anchors"), 1, MAX_MATCHES, MAX_PARAMETER);
    const PairSpan anchors = view.anchors.span();
    for (int i = 0; i < anchors.size; ++i)
        view.flat = view.flat && anchors.u[i] == 0 && anchors.v[i] == 0;
    if (!section["mesh"].empty())
        view.mesh = readMesh(section.section("mesh"));
    return view;
}

Piece readPiece(const Section& section, int sheets)
{
    Piece piece;
    piece.sheet = section.number("sheet", 1, sheets);
    piece.significance = section.number("significance", -FLT_MAX);
    piece.rough = readFlag(section, "rough");
    piece.forward = readView(section.section("forward"));
    piece.setBackward(readView(section.section("backward")));
    return piece;
}

void readPieces(const Section& root, Model& model)
{
    const int count = root.number("pieceCount", 0);
    const FileNode pieces = root["pieces"];
    root.expect(pieces.size() == static_cast<size_t>(count) && (count == 0 || pieces.isSeq()),
                "pieces", format("a list of %d", count));
    model.sheets = root.number("sheets", 0, count);
    std::vector<bool> used(model.sheets);
    FileNodeIterator entry = pieces.begin();
    for (int p = 0; p < count; ++p, ++entry)
    {
        model.pieces.push_back(
            readPiece(Section(*entry, format("views.pieces[%d]", p)), model.sheets));
        used[model.pieces.back().sheet - 1] = true;
    }
    root.expect(std::count(used.begin(), used.end(), false) == 0, "pieces", "one for every sheet");
    if (!root["seamless"].empty())
        model.seamless =
            std::make_shared<const Piece>(readPiece(root.section("seamless"), model.sheets));
}

void readKept(const Section& section, Model& model)
{
    // Frame::toWorking() gives nothing larger.
    const float limit = Frame().toWorking(Point2d(DBL_MAX, 0)).x;
    const int pieces = static_cast<int>(model.pieces.size());
    model.kept = readPairs(section, pieces, model.inputSize, limit);
    const std::vector<int> rows = section.list("row", model.kept.size(), 0, model.inputSize - 1);
    model.keptRow.assign(rows.begin(), rows.end());
    const std::vector<int> owners = section.list("piece", model.kept.size(), 0, pieces - 1);
    model.keptPiece.assign(owners.begin(), owners.end());
    section.expect(std::adjacent_find(model.keptRow.begin(), model.keptRow.end(),
                                      std::greater_equal<int>()) == model.keptRow.end(),
                   "row", "ascending numbers");
}

} // namespace

void writeModel(FileStorage& storage, const Model& model)
{
    storage << "version" << versionOf(model) << "inputSize" << model.inputSize << "sheets"
            << model.sheets << "threshold" << model.threshold;
    if (model.thresholdGiven)
        storage << "given" << 1;
    writeFrame(storage, "frame1", model.frame1);
    writeFrame(storage, "frame2", model.frame2);
    writeGeometry(storage, model.geometry);

    storage << "pieceCount" << static_cast<int>(model.pieces.size()) << "pieces"
            << "[";
    for (const Piece& piece : model.pieces)
        writePiece(storage, piece);
    storage << "]";
    if (model.seamless)
        writePiece(storage << "seamless", *model.seamless);
    storage << "kept"
            << "{";
    writePairs(storage, model.kept.span());
    writeList(storage, "row", std::vector<int>(model.keptRow.begin(), model.keptRow.end()));
    writeList(storage, "piece", std::vector<int>(model.keptPiece.begin(), model.keptPiece.end()));
    storage << "}"
            << "end" << END_MARK;
}

Model readModel(const FileNode& node)
{
    const Section root(node, "views");
    const int version = root.number("version", 1);
    if (version > FORMAT_VERSION)
        CV_Error_(Error::StsParseError,
                  ("the views have format version %d; expected at most %d. They need a newer svmcv",
                   version, FORMAT_VERSION));
    root.expect(root["end"].isString() && root["end"].string() == END_MARK, "end",
                format("\"%s\". The file may be cut short", END_MARK));

    Model model;
    model.inputSize = root.number<int>("inputSize", 0, MAX_MATCHES);
    model.threshold = root.number("threshold", 0.0);
    model.thresholdGiven = readFlag(root, "given");
    model.frame1 = readFrame(root.section("frame1"));
    model.frame2 = readFrame(root.section("frame2"));
    model.geometry = readGeometry(root);
    readPieces(root, model);
    readKept(root.section("kept"), model);
    return model;
}

} // namespace svmcv
} // namespace cv
