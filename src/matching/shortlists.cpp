// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds each feature's nearest descriptors, by comparing short codes of all with all.

#include "../precomp.hpp"

#include "feature_set.hpp"

#include "../base/assumptions.hpp"
#include "../base/sampling.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Sample size for the principal components.
const int BASIS_SAMPLE = 256;

//! Subspace iteration need not converge: any basis that holds most of the variance serves.
const int ITERATIONS = 2;

//! A code has this many components for descriptors of up to four times as many, and else twice as
//! many. They hold about three quarters of the variance.
const int COMPONENTS = 32;

//! Below this many pairs of features, a basis costs more than scanning all dimensions.
const double MIN_PAIRS_FOR_BASIS = 1e6;

//! The median descriptor's distance from the mean, in a code's units. Few are half as far again.
const float MEDIAN_LENGTH = 75;

//! A descriptor this many times as long as the median one would be all that the basis sees.
const float OUTLIER_LENGTH = 10;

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

//! Of the values above 0, so that blank descriptors set no scale. It is 1 if there are none.
float positiveMedian(std::vector<float> values)
{
    values.erase(std::remove(values.begin(), values.end(), 0.f), values.end());
    return values.empty() ? 1 : median(std::move(values));
}

//! A vector's code is its first principal components in signed bytes, or all of it where finding
//! those would take longer than it saves. A bit string's code is itself, or a sample of its bytes.
class Encoder
{
public:
    //! Both images have a usable feature.
    explicit Encoder(const FeaturePair& features)
        : features_(features), kernel_(*kernels().descriptors),
          width_(std::min(features.width(), MAX_BIT_CODE))
    {
        if (features.element() == ELEMENT_BIT)
            return;
        width_ = paddedColumns(features.width());
        const double pairs = static_cast<double>(features[0].usable.size()) *
                             static_cast<double>(features[1].usable.size());
        if (width_ > MAX_VECTOR_CODE || (width_ > 2 * COMPONENTS && pairs >= MIN_PAIRS_FOR_BASIS))
            findBasis(centreSample(BASIS_SAMPLE));
        else
            centreSample(SMALL_SAMPLE);
    }

    int width() const { return width_; } //!< of a code, in bytes

    //! For vectors it also writes the lengths that ScanKernels::pack takes.
    void encode(int image, const int* features, int count, uchar* codes, float* lengths2) const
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
            kernel_.shorten(spanOf(components), size);
            Mat rounded(size, width_, CV_8S, codes + static_cast<size_t>(first) * width_);
            components.rowRange(0, size).convertTo(rounded, CV_8S);
        }
    }

private:
    float centre(const uchar* descriptor, float* centred) const
    {
        return (features_.element() == ELEMENT_BYTE ? kernel_.centreBytes : kernel_.centreFloats)(
            descriptor, mean_.data(), scale_, features_.width(), centred);
    }

    //! Sets the mean and the scale from descriptors of both images. Returns those, centred and
    //! about 1 long, with 0 for outliers.
    Mat1f centreSample(int size)
    {
        Mat1f sample = Mat1f::zeros(size, paddedColumns(features_.width()));
        mean_.assign(sample.cols, 0);
        std::vector<float> lengths2(size);
        for (int k = 0; k < size; ++k)
        {
            const std::vector<int>& usable = features_[k % 2].usable;
            const int total = static_cast<int>(usable.size());
            lengths2[k] =
                centre(features_.descriptor(k % 2, usable[sampleIndex(k, size, total) % total]),
                       sample[k]);
        }

        const double outlier2 = square<double>(OUTLIER_LENGTH) * positiveMedian(lengths2);
        Mat1f weights = Mat1f::zeros(MATRIX_ROWS, size);
        for (int k = 0; k < size; ++k)
            weights(0, k) = lengths2[k] <= outlier2 ? 1 : 0;
        const Mat1f total = product(weights, sample);
        const float counted = std::accumulate(weights[0], weights[1], 0.f);
        for (int d = 0; d < sample.cols; ++d)
            mean_[d] = total(0, d) / counted;

        for (int k = 0; k < size; ++k)
            lengths2[k] = kernel_.centreFloats(sample.ptr(k), mean_.data(), weights(0, k),
                                               sample.cols, sample[k]);
        const float length = std::sqrt(positiveMedian(lengths2));
        scale_ = MEDIAN_LENGTH / length;
        sample *= 1 / length;
        return sample;
    }

    //! Subspace iteration, started from descriptors (Halko, Martinsson and Tropp, 2011).
    void findBasis(Mat1f sample)
    {
        const Mat1f columns = sample.t();
        width_ = sample.cols > 4 * COMPONENTS ? 2 * COMPONENTS : COMPONENTS;
        Mat1f axes(width_, sample.cols);
        for (int c = 0; c < width_; ++c)
            std::copy_n(sample[sampleIndex(c, width_, sample.rows)], sample.cols, axes[c]);
        for (int iteration = 0; iteration < ITERATIONS; ++iteration)
        {
            axes = product(product(axes, columns), sample);
            kernel_.orthonormalise(spanOf(axes));
        }
        basis_ = axes.t();
    }

    const FeaturePair& features_;
    const DescriptorKernels& kernel_;
    int width_;
    std::vector<float> mean_;
    float scale_ = 1;
    Mat1f basis_; //!< a column for each component; empty if all dimensions are kept
};

//! Offers each query its `each` candidates at their exact costs.
void recheck(const FeaturePair& features, int image, const int* queries, int count,
             const int* candidates, int each, std::vector<Shortlist>& shortlists)
{
    const Array<float> costs = features.costsOf(count * each, [&](int n) {
        const int own = queries[n / each], other = candidates[n];
        return image == 0 ? Both<int>{{own, other}} : Both<int>{{other, own}};
    });
    for (int n = 0; n < count * each; ++n)
    {
        Neighbour offered(candidates[n], costs[n]);
        for (Neighbour& held : shortlists[queries[n / each]])
            held.exchange(offered);
    }
}

void scan(const FeaturePair& features, const Encoder& encoder, int image,
          const std::vector<int>& queries, const int* targets, int targetCount,
          std::vector<Shortlist>& shortlists)
{
    const DescriptorKernels& all = *kernels().descriptors;
    const ScanKernels& kernel = features.element() == ELEMENT_BIT ? all.bits : all.vectors;
    const int width = encoder.width();
    const size_t each = kernel.packedSize(width);
    Array<int> packed(alignSize(targetCount, TARGET_BLOCK) * each);
    const auto pack = [&](const Range& block, int) {
        uchar codes[FEATURE_BLOCKS.size * MAX_VECTOR_CODE];
        float lengths2[FEATURE_BLOCKS.size];
        encoder.encode(1 - image, targets + block.start, block.size(), codes, lengths2);
        kernel.pack(codes, lengths2, block.size(), width, &packed[block.start * each]);
    };
    const auto search = [&](const Range& block, int) {
        uchar codes[FEATURE_BLOCKS.size * MAX_VECTOR_CODE];
        float lengths2[FEATURE_BLOCKS.size];
        int candidates[FEATURE_BLOCKS.size * SHORTLIST];
        encoder.encode(image, &queries[block.start], block.size(), codes, lengths2);
        kernel.scan(codes, block.size(), packed.data(), targetCount, width, candidates);
        for (int n = 0; n < block.size() * SHORTLIST; ++n)
            candidates[n] = targets[candidates[n]];
        recheck(features, image, &queries[block.start], block.size(), candidates, SHORTLIST,
                shortlists);
    };
    forEachBlock(targetCount, pack, FEATURE_BLOCKS);
    forEachBlock(static_cast<int>(queries.size()), search, FEATURE_BLOCKS);
}

} // namespace

std::vector<Shortlist> findShortlists(const FeaturePair& features, int image,
                                      const std::vector<int>& queries)
{
    std::vector<Shortlist> shortlists(features[image].size());
    const std::vector<int>& targets = features[1 - image].usable;
    const int total = static_cast<int>(targets.size());
    // A scan lists at most one target of each block, so it needs SHORTLIST blocks.
    if (total < SHORTLIST * TARGET_BLOCK)
    {
        for (const int query : queries)
            recheck(features, image, &query, 1, targets.data(), total, shortlists);
        return shortlists;
    }
    const Encoder encoder(features);
    for (int left = divUp(total, MAX_SCAN_TARGETS), first = 0; left > 0; --left)
    {
        const int count = (total - first) / left;
        scan(features, encoder, image, queries, &targets[first], count, shortlists);
        first += count;
    }
    return shortlists;
}

} // namespace svmcv
} // namespace cv
