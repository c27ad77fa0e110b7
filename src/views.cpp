// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "precomp.hpp"

#include "views.hpp"

#include "geometry/answer.hpp"
#include "io/arguments.hpp"
#include "io/storage.hpp"
#include "mapping/derived_models.hpp"
#include "mapping/refinement.hpp"
#include "mapping/transform.hpp"

#include <mutex>

namespace cv {
namespace svmcv {
namespace {

//! The limit of cv::imread. Its map takes 8 GB.
const int MAX_MAP_PIXELS = 1 << 30;

void checkPixels(Size size, const char* name)
{
    if (size.empty() || int64(size.width) * size.height > MAX_MAP_PIXELS)
        CV_Error_(Error::StsOutOfRange, ("%s is %d x %d; expected 1 to %d pixels", name, size.width,
                                         size.height, MAX_MAP_PIXELS));
}

//! The type in which to compute a list of points. copyTo() rounds them for a vector of cv::Point.
int pointType(OutputArray points, const char* name, int depth)
{
    if (!points.fixedType() || points.type() == CV_32SC2)
        return CV_MAKETYPE(depth, 2);
    checkType(points, name, CV_32FC2, CV_64FC2);
    return points.type();
}

//! A vector gets the pixels row after row.
Mat createImage(OutputArray image, Size size, int type)
{
    if (!image.isVector())
    {
        image.create(size, type);
        return image.getMat();
    }
    image.create(size.area(), 1, type);
    return Mat(size, type, image.getMat().data);
}

//! Writes working coordinates as the caller's, in CV_64F unless the output has a type of its own.
void writeSources(const Frame& frame, const PairSpan& pairs, const char* name, OutputArray output)
{
    if (!output.needed())
        return;
    Mat points(pairs.size, 1, pointType(output, name, CV_64F));
    for (int i = 0; i < pairs.size; ++i)
        setPoint(points, i, frame.toCaller(pairs.x[i], pairs.y[i]));
    points.copyTo(output);
}

void writeMatrices(const std::vector<Mat>& matrices, const char* name, OutputArrayOfArrays output)
{
    if (!output.needed())
        return;
    if (!output.isMatVector() && !output.isUMatVector())
        CV_Error_(Error::StsBadArg, ("%s is no list of matrices; expected a vector of Mat", name));
    output.create(static_cast<int>(matrices.size()), 1, CV_64F);
    output.assign(matrices);
}

class Views CV_FINAL : public CorrespondenceViews
{
public:
    explicit Views(Model model) { reset(std::move(model)); }

    bool empty() const CV_OVERRIDE { return model_.sheets == 0; }
    void clear() CV_OVERRIDE { reset(Model()); }
    int getNumSheets() const CV_OVERRIDE { return model_.sheets; }
    int getGeometry() const CV_OVERRIDE { return model_.geometry.kind; }

    double getThreshold() const CV_OVERRIDE
    {
        const std::lock_guard<std::mutex> lock(mutex_);
        return threshold_ = threshold_ < 0 ? thresholdOf(model_) : threshold_;
    }

    Mat getHomography() const CV_OVERRIDE
    {
        return getGeometry() >= GEOMETRY_PLANAR ? Mat(model_.geometry.matrix) : Mat();
    }

    Mat getFundamentalMat() const CV_OVERRIDE
    {
        return getGeometry() == GEOMETRY_GENERAL ? Mat(model_.geometry.matrix) : Mat();
    }

    Mat getEssentialMat() const CV_OVERRIDE
    {
        return translates() ? Mat(crossMatrix(poses()[0].translation) * poses()[0].rotation)
                            : Mat();
    }

    Mat getRotation() const CV_OVERRIDE
    {
        return poses().empty() ? Mat() : Mat(poses()[0].rotation);
    }
    Mat getTranslation() const CV_OVERRIDE
    {
        return translates() ? Mat(poses()[0].translation) : Mat();
    }

    void getPoses(OutputArrayOfArrays rotations, OutputArrayOfArrays translations) const CV_OVERRIDE
    {
        std::vector<Mat> rotationList, translationList;
        for (const Pose& pose : poses())
        {
            rotationList.emplace_back(pose.rotation);
            translationList.emplace_back(pose.translation);
        }
        writeMatrices(rotationList, "rotations", rotations);
        writeMatrices(translationList, "translations", translations);
    }

    Mat getPoseCovariance() const CV_OVERRIDE
    {
        Mat covariance = poseCovarianceOf(model_).clone();
        if (!covariance.empty() && !translates())
            covariance.diag().rowRange(3, 6) = HUGE_VAL;
        return covariance;
    }

    void computeDeviations(InputArray points, OutputArray deviations) const CV_OVERRIDE
    {
        const PointList sources = readPoints(points, "points");
        predictDeviations(mapping(), territoryFor(noArray()), sources).copyTo(deviations);
    }

    bool isAligned() const CV_OVERRIDE { return model_.aligned; }

    void getPoints(OutputArray points1, OutputArray points2) const CV_OVERRIDE
    {
        writeSources(model_.frame1, model_.kept.span(), "points1", points1);
        writeSources(model_.frame2, swapped(model_.kept.span()), "points2", points2);
    }

    void getLabels(OutputArray labels) const CV_OVERRIDE
    {
        Mat_<int> sheets(model_.inputSize, 1, 0);
        for (size_t k = 0; k < model_.keptRow.size(); ++k)
            sheets(model_.keptRow[k]) = model_.pieces[model_.keptPiece[k]].sheet;
        sheets.copyTo(labels);
    }

    double getSignificance() const CV_OVERRIDE
    {
        double nats = 0;
        for (const Piece& piece : model_.pieces)
            nats += piece.sheet == 1 ? piece.significance : 0;
        return nats / std::log(10.0);
    }

    void computeResiduals(InputArray srcPoints, InputArray dstPoints,
                          OutputArray residuals) const CV_OVERRIDE
    {
        const std::pair<PointList, PointList> points = readPointPairs(srcPoints, dstPoints);
        const PointList &sources = points.first, &targets = points.second;
        const Range all(0, sources.size());
        const Pairs p = sourcesOf(model_.frame1, sources, all),
                    q = sourcesOf(model_.frame2, targets, all);
        Mat_<float> distances(sources.size(), 1);
        measureResiduals({p.span().x, p.span().y, q.span().x, q.span().y, p.size()}, model_,
                         distances.ptr<float>());
        for (int i = 0; i < sources.size(); ++i)
            if (!isFinite(sources[i]) || !isFinite(targets[i]))
                distances(i) = FLT_MAX;
        distances.copyTo(residuals);
    }

    Ptr<CorrespondenceViews> getSheet(int label) const CV_OVERRIDE
    {
        if (label < 1 || label > model_.sheets)
            CV_Error_(
                Error::StsOutOfRange,
                ("label is %d; expected 1 to getNumSheets(), which is %d", label, model_.sheets));
        return makeViews(extractSheet(model_, label));
    }

    void getOutline(OutputArray polygon) const CV_OVERRIDE
    {
        const std::vector<Point2f> hull = hullOf(model_.kept.span());
        Mat corners(static_cast<int>(hull.size()), 1, pointType(polygon, "polygon", CV_32F));
        for (int i = 0; i < corners.rows; ++i)
            setPoint(corners, i, model_.frame1.toCaller(hull[i].x, hull[i].y));
        corners.copyTo(polygon);
    }

    void transform(InputArray points, OutputArray mapped, OutputArray valid) const CV_OVERRIDE
    {
        const PointList sources = readPoints(points, "points");
        checkType(valid, "valid", CV_8U, CV_8S);
        // The outputs are written last, since they may be the input.
        Mat targets(sources.size(), 1,
                    pointType(mapped, "mapped", points.depth() == CV_64F ? CV_64F : CV_32F));
        Mat flags(valid.needed() ? sources.size() : 0, 1, valid.fixedType() ? valid.type() : CV_8U);
        mapPoints(mapping(), territoryFor(valid), sources, targets, flags);
        if (mapped.needed())
            targets.copyTo(mapped);
        if (valid.needed())
            flags.copyTo(valid);
    }

    Ptr<CorrespondenceViews> inverse() const CV_OVERRIDE { return makeViews(invertModel(model_)); }
    Ptr<CorrespondenceViews> refine(int mode) const CV_OVERRIDE
    {
        if (mode != REFINE_SHEETS && mode != REFINE_SEAMLESS)
            CV_Error_(Error::StsOutOfRange,
                      ("mode is %d; expected REFINE_SHEETS (0) or REFINE_SEAMLESS (1)", mode));
        return makeViews(mode == REFINE_SHEETS ? refineSheets(model_) : refineSeamlessly(model_));
    }

    void buildMap(Size size, OutputArray map, OutputArray valid) const CV_OVERRIDE
    {
        checkPixels(size, "size");
        buildMap(Rect(Point(), size), map, valid);
    }

    void buildMap(Rect area, OutputArray map, OutputArray valid) const CV_OVERRIDE
    {
        checkPixels(area.size(), "area");
        checkType(map, "map", CV_32FC2, CV_32FC2);
        checkType(valid, "valid", CV_8U, CV_8U);
        Mat targets = createImage(map, area.size(), CV_32FC2);
        Mat flags = valid.needed() ? createImage(valid, area.size(), CV_8U) : Mat();
        mapPixels(mapping(), territoryFor(valid), area.tl(), targets, flags);
    }

    String getDefaultName() const CV_OVERRIDE { return "svmcv_CorrespondenceViews"; }
    void write(FileStorage& storage) const CV_OVERRIDE { writeModel(storage, model_); }
    void read(const FileNode& node) CV_OVERRIDE { reset(readModel(node)); }

    void save(const String& filename) const CV_OVERRIDE { saveAlgorithm(*this, filename); }

    const Model& model() const { return model_; }

private:
    const std::vector<Pose>& poses() const { return model_.geometry.poses; }
    bool translates() const { return !poses().empty() && getGeometry() != GEOMETRY_ROTATION; }

    //! The model whose pieces map points.
    const Model& mapping() const { return seamless_ ? *seamless_ : model_; }

    void reset(Model model)
    {
        model_ = std::move(model);
        seamless_.reset(model_.seamless ? new Model(seamlessModel(model_)) : nullptr);
        territory_.reset();
        threshold_ = -1;
    }

    //! Null where it is of no use. Built at the first use, so that filtering never pays for it.
    const Territory* territoryFor(OutputArray valid) const
    {
        if (mapping().pieces.size() < (valid.needed() ? 1u : 2u))
            return nullptr;
        const std::lock_guard<std::mutex> lock(mutex_);
        if (!territory_)
            territory_.reset(new Territory(mapping()));
        return territory_.get();
    }

    Model model_;
    std::unique_ptr<const Model> seamless_;
    mutable std::mutex mutex_;
    mutable double threshold_ = -1; //!< until it is first asked for
    mutable std::unique_ptr<Territory> territory_;
};

} // namespace

Ptr<CorrespondenceViews> makeViews(Model model)
{
    return Ptr<Views>(std::make_shared<Views>(std::move(model)));
}

const Model& modelOf(const Ptr<CorrespondenceViews>& views, const char* name)
{
    const Views* own = dynamic_cast<const Views*>(views.get());
    if (!own)
        CV_Error_(Error::StsBadArg, ("%s is null; expected views that svmcv made", name));
    return own->model();
}

Ptr<CorrespondenceViews> CorrespondenceViews::create()
{
    return makeViews(Model());
}

Ptr<CorrespondenceViews> CorrespondenceViews::load(const String& filename)
{
    Ptr<CorrespondenceViews> views = create();
    loadAlgorithm(filename, *views);
    return views;
}

} // namespace svmcv
} // namespace cv
