// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "storage.hpp"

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

void writeFloats(FileStorage& storage, const char* name, const float* values, int count)
{
    storage << name << std::vector<float>(values, values + count);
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
    storage << "}"
            << "}";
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
    return view;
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
        const Section section(*entry, format("views.pieces[%d]", p));
        Piece piece;
        piece.sheet = section.number("sheet", 1, model.sheets);
        piece.significance = section.number("significance", -FLT_MAX);
        piece.forward = readView(section.section("forward"));
        piece.setBackward(readView(section.section("backward")));
        used[piece.sheet - 1] = true;
        model.pieces.push_back(std::move(piece));
    }
    root.expect(std::count(used.begin(), used.end(), false) == 0, "pieces", "one for every sheet");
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
    storage << "version" << versionFor(model.geometry) << "inputSize" << model.inputSize << "sheets"
            << model.sheets << "threshold" << model.threshold;
    writeFrame(storage, "frame1", model.frame1);
    writeFrame(storage, "frame2", model.frame2);
    writeGeometry(storage, model.geometry);

    storage << "pieceCount" << static_cast<int>(model.pieces.size()) << "pieces"
            << "[";
    for (const Piece& piece : model.pieces)
    {
        storage << "{"
                << "sheet" << piece.sheet << "significance" << piece.significance;
        writeView(storage, "forward", piece.forward);
        writeView(storage, "backward", piece.backward());
        storage << "}";
    }
    storage << "]"
            << "kept"
            << "{";
    writePairs(storage, model.kept.span());
    storage << "row" << std::vector<int>(model.keptRow.begin(), model.keptRow.end()) << "piece"
            << std::vector<int>(model.keptPiece.begin(), model.keptPiece.end()) << "}"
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
    model.frame1 = readFrame(root.section("frame1"));
    model.frame2 = readFrame(root.section("frame2"));
    model.geometry = readGeometry(root);
    readPieces(root, model);
    readKept(root.section("kept"), model);
    return model;
}

} // namespace svmcv
} // namespace cv
