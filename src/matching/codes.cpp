// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "codes.hpp"

#include "../base/numeric.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The principal components come from this many descriptors, and the mean alone from the fewer.
const int BASIS_SAMPLE = 256, MEAN_SAMPLE = 32;

//! Subspace iteration need not converge: any basis that holds most of the variance serves.
const int ITERATIONS = 2;

//! A code has the fewest components, in steps of MATRIX_COLUMNS, that hold this share of the
//! sample's variance, or else the most.
const double KEPT_VARIANCE = 0.75;
const int MIN_COMPONENTS = 32;
const int MAX_COMPONENTS = 64;

//! Below this many pairs of features, a basis costs more than scanning all dimensions.
const double MIN_PAIRS_FOR_BASIS = 1e6;

//! The median descriptor's distance from the mean, in a code's units. Few are half as far again.
const float MEDIAN_LENGTH = 75;

//! A descriptor this many times as long as the median one would be all that the basis sees.
const float WILD_LENGTH = 10;

//! Descriptors are encoded in batches that stay in the first cache.
const int BATCH = 32;

int paddedColumns(int columns)
{
    return static_cast<int>(alignSize(columns, MATRIX_COLUMNS));
}

FloatMatrix spanOf(Mat1f& matrix)
{
    return {matrix[0], matrix.rows, matrix.cols};
}

Mat1f product(Mat1f left, Mat1f right)
{
    Mat1f result(left.rows, right.cols);
    kernels().descriptors->multiply(spanOf(left), spanOf(right), result[0]);
    return result;
}

Mat1f transposed(const Mat1f& matrix)
{
    Mat1f result;
    transpose(matrix, result);
    return result;
}

std::vector<float> squaredLengths(const Mat1f& rows)
{
    const std::vector<float> zeros(rows.cols);
    const std::vector<const uchar*> origins(rows.rows,
                                            reinterpret_cast<const uchar*>(zeros.data()));
    std::vector<const uchar*> pointers(rows.rows);
    for (int i = 0; i < rows.rows; ++i)
        pointers[i] = rows.ptr(i);
    std::vector<float> lengths2(rows.rows);
    kernels().descriptors->costs[ELEMENT_FLOAT](pointers.data(), origins.data(), rows.rows,
                                                rows.cols, lengths2.data());
    return lengths2;
}

//! Of the values above 0, so that blank descriptors set no scale. It is 1 if there are none.
float positiveMedian(std::vector<float> values)
{
    values.erase(std::remove(values.begin(), values.end(), 0.f), values.end());
    return values.empty() ? 1 : median(values.data(), static_cast<int>(values.size()));
}

} // namespace

Encoder::Encoder(const FeaturePair& features)
    : features_(features), kernel_(*kernels().descriptors),
      width_(std::min(features.width(), MAX_BIT_CODE))
{
    if (features.element() == ELEMENT_BIT)
        return;
    width_ = paddedColumns(features.width());
    const double pairs = static_cast<double>(features[0].usable.size()) *
                         static_cast<double>(features[1].usable.size());
    if (width_ > MAX_VECTOR_CODE || (width_ > MAX_COMPONENTS && pairs >= MIN_PAIRS_FOR_BASIS))
        findBasis(centreSample(BASIS_SAMPLE));
    else
        centreSample(MEAN_SAMPLE);
}

const ScanKernels& Encoder::scanKernels() const
{
    return features_.element() == ELEMENT_BIT ? kernel_.bits : kernel_.vectors;
}

float Encoder::centre(const uchar* descriptor, float* centred) const
{
    return (features_.element() == ELEMENT_BYTE ? kernel_.centreBytes : kernel_.centreFloats)(
        descriptor, mean_.data(), scale_, features_.width(), centred);
}

//! Sets the mean and the scale from descriptors of both images. Returns those, centred and about 1
//! long, with 0 for wild ones.
Mat1f Encoder::centreSample(int size)
{
    Mat1f sample = Mat1f::zeros(size, paddedColumns(features_.width()));
    mean_.assign(sample.cols, 0);
    std::vector<float> lengths2(size);
    for (int k = 0; k < size; ++k)
    {
        const std::vector<int>& usable = features_[k % 2].usable;
        const int total = static_cast<int>(usable.size());
        lengths2[k] = centre(
            features_.descriptor(k % 2, usable[sampleIndex(k, size, total) % total]), sample[k]);
    }

    const double wild2 = square<double>(WILD_LENGTH) * positiveMedian(lengths2);
    Mat1f weights = Mat1f::zeros(MATRIX_ROWS, size);
    for (int k = 0; k < size; ++k)
        weights(0, k) = lengths2[k] <= wild2 ? 1 : 0;
    const Mat1f total = product(weights, sample);
    const float tame = std::accumulate(weights[0], weights[1], 0.f);
    for (int d = 0; d < sample.cols; ++d)
        mean_[d] = total(0, d) / tame;

    for (int k = 0; k < size; ++k)
        lengths2[k] = kernel_.centreFloats(sample.ptr(k), mean_.data(), weights(0, k), sample.cols,
                                           sample[k]);
    const float length = std::sqrt(positiveMedian(lengths2));
    scale_ = MEDIAN_LENGTH / length;
    sample *= 1 / length;
    return sample;
}

//! Subspace iteration, started from descriptors (Halko, Martinsson and Tropp, 2011).
void Encoder::findBasis(Mat1f sample)
{
    const Mat1f columns = transposed(sample);
    const int most = std::min(MAX_COMPONENTS, sample.cols);
    Mat1f axes(most, sample.cols);
    for (int c = 0; c < most; ++c)
        std::copy_n(sample[sampleIndex(c, most, sample.rows)], sample.cols, axes[c]);
    for (int iteration = 0; iteration < ITERATIONS; ++iteration)
    {
        axes = product(product(axes, columns), sample);
        kernel_.orthonormalise(spanOf(axes));
    }

    const std::vector<float> variances = squaredLengths(product(axes, columns));
    const std::vector<float> lengths2 = squaredLengths(sample);
    const double wanted = KEPT_VARIANCE * std::accumulate(lengths2.begin(), lengths2.end(), 0.);
    width_ = MIN_COMPONENTS;
    while (width_ < most &&
           std::accumulate(variances.begin(), variances.begin() + width_, 0.) < wanted)
        width_ += MATRIX_COLUMNS;
    basis_ = transposed(axes.rowRange(0, width_));
}

void Encoder::encode(int image, const int* features, int count, uchar* codes, float* lengths2) const
{
    if (features_.element() == ELEMENT_BIT)
    {
        const int given = features_.width();
        for (int k = 0; k < count; ++k, codes += width_)
        {
            const uchar* bits = features_.descriptor(image, features[k]);
            if (given == width_)
                std::memcpy(codes, bits, width_);
            else
                for (int b = 0; b < width_; ++b)
                    codes[b] = bits[sampleIndex(b, width_, given)];
        }
        return;
    }
    Mat1f basis = basis_, centred = Mat1f::zeros(BATCH, paddedColumns(features_.width()));
    Mat1f components = basis.empty() ? centred : Mat1f(BATCH, width_);
    for (int first = 0; first < count; first += BATCH)
    {
        const int size = std::min(BATCH, count - first);
        for (int k = 0; k < size; ++k)
            lengths2[first + k] =
                centre(features_.descriptor(image, features[first + k]), centred[k]);
        if (!basis.empty())
            kernel_.multiply(spanOf(centred), spanOf(basis), components[0]);
        kernel_.quantise(spanOf(components), size, codes + static_cast<size_t>(first) * width_);
    }
}

} // namespace svmcv
} // namespace cv
