import numpy as np
from vigild.art.tree import array_of
from vigild.art.tuning import handle
from vigild.detection.scales import quantile
T = handle()
def gains(self, engine):
    scales = engine.scales
    filters = array_of(engine.encoder.filters)
    used = scales.block + (scales.filled > 0)
    highs, lows = (array_of(table)[:used].reshape(used, 4, -1) for table in (scales.highs, scales.lows))
    means, variances = array_of(scales.moments).reshape(2, 4, -1)
    within = quantile(np.sort(highs - lows, axis=0), 0.5)
    highs, lows = np.sort(highs, axis=0), np.sort(lows, axis=0)
    if self.sides.any():
        highs = np.where(self.sides < 0, highs[used // 2], highs)
        lows = np.where(self.sides > 0, lows[used // 2], lows)
    usual, full = quantile(highs, T.qr) - quantile(lows, 1 - T.qr), highs[-1] - lows[0]
    scales.bounds = np.array([quantile(lows, 1 - T.qr) - T.clip * usual, quantile(highs, T.qr) + T.clip * usual], np.float32).reshape(2, -1)
    varies = usual > 1e-20
    width = usual + T.mixr * (np.where(varies, np.minimum(full, T.fullcap * usual), full) - usual)
    bulk = np.minimum(6 * np.sqrt(variances), 2 * width) + 0.02 * width
    ranges = width ** (1 - T.sdw) * bulk**T.sdw
    if self.ranges.shape == ranges.shape:
        ranges = np.maximum(ranges, T.rare * self.ranges)
    self.ranges = ranges.astype(np.float32)
    wander = np.clip(usual / np.where(within > 1e-20, np.maximum(within, usual[2]), np.inf), 1, 10)
    level = np.abs(filters["origin"] + means[0])
    quantum = np.minimum(filters["quantum"], np.where(within[1] > 1e-20, 2 * within[1], np.where(filters["origin"] != 0, level, np.inf)))
    self.still = ranges[1] < 1e-20
    drift = np.maximum(ranges[0] - T.x6 * ranges[2], quantum)
    ranges[:2] *= wander[:2] ** T.gam
    ranges = np.maximum(ranges, np.array([[T.kqs], [T.kq], [T.kq], [T.kq]]) * quantum)
    ranges += np.minimum(T.fl * level, T.flc * drift)
    counted = self.mature & ~self.ignored
    usable = (ranges > 1e-20) & counted
    usable[2:] &= self.sides == 0
    gain = np.array([[T.ws], [T.wf], [T.wc], [T.wv]]) / np.where(usable, ranges, np.inf)
    floors = T.leak * (T.leakfl * level + quantum + means[3])
    engine.drift.configure(np.where(counted, np.minimum(floors, 1e30), np.inf), means[3], self.sides)
    self.noise = (T.y3 * lows[0, 3]).astype(np.float32)
    self.margin = T.nz * float(np.sqrt(np.sum((lows[used // 2, 3] * gain[1]) ** 2) / max(usable[1].sum(), 1))) * 2
    sparse = means[3] < 0.05 * quantum
    self.least = T.incl * float(np.max(np.where(sparse, quantum * gain[1], 0))) / T.wf
    gain[:2][(counted & ~usable)[:2]] = 1e12
    return gain.astype(np.float32).ravel()
