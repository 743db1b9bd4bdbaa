//! Faults of a real ext4 file system, in an image file on a loop device.

use std::{fs, path::Path, process::Command, sync::Arc};

use anyhow::{Context, Result, ensure};
use rollbook_tests::{crowd::Crowd, server::Process};
use tempfile::TempDir;

/// Mounted at a server's data folder. It is unmounted when dropped, even under a server that is still running.
struct Disk(Arc<TempDir>);

impl Disk {
    fn new(mebibytes: u32) -> Result<Self> {
        let disk = Self(Arc::new(TempDir::new()?));
        disk.run(&format!("mkdir data && truncate -s {mebibytes}M image && mkfs.ext4 -q -m 0 image"))?;
        disk.run("mount -o loop image data").context("this trial needs root")?;
        Ok(disk)
    }

    /// The image holds only what the file system has sent to its device, which is what a power cut would leave.
    fn cut_power(&self) -> Result<()> {
        self.run("cp --sparse=always image copy && umount data && mv copy image && mount -o loop image data")
    }

    fn run(&self, script: &str) -> Result<()> {
        ensure!(Command::new("sh").args(["-c", script]).current_dir(&*self.0).status()?.success(), "`{script}` failed");
        Ok(())
    }

    fn data(&self) -> impl AsRef<Path> {
        self.0.path().join("data")
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = self.run("umount --lazy data");
    }
}

pub async fn power_cuts(count: usize, seed: u64) -> Result<usize> {
    let (disk, mut rng) = (Disk::new(1_024)?, fastrand::Rng::with_seed(seed));
    let mut server = Process::start_in(disk.0.clone(), &[]);
    let mut crowd = Crowd::gather(&server.api, 8, 3).await;
    let mut entries = 0;
    for cut in 1..=count {
        crowd.play_until(&server.api.clone(), rng.u64(1..2_000), async { server.kill() }).await;
        disk.cut_power()?;
        ensure!(server.try_resume().is_ok(), "after cut {cut} the server would not start: {}", server.log());
        entries = crowd.check(&server.api).await.with_context(|| format!("after cut {cut}"))?;
    }
    Ok(entries)
}

pub async fn full_disk() -> Result<usize> {
    let disk = Disk::new(128)?;
    let ballast = disk.data().as_ref().join("ballast");
    fs::write(&ballast, vec![1; 64 << 20])?;
    let mut server = Process::start_in(disk.0.clone(), &[]);
    let mut crowd = Crowd::gather(&server.api, 8, 3).await;
    crowd.play_until(&server.api, 1, async {}).await;
    ensure!(server.child.wait()?.code() == Some(1) && server.log().contains("No space left"), "{}", server.log());
    println!("{}", server.log().lines().last().unwrap_or_default());

    // A supervisor would keep starting it while the disk is still full.
    for _ in 0..3 {
        if server.try_resume().is_ok() {
            crowd.play_until(&server.api, 1, async {}).await;
            server.child.wait()?;
        }
    }
    fs::remove_file(ballast)?;
    server.resume();
    crowd.check(&server.api).await
}
