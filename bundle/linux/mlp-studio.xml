<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-mlp-studio-network">
    <comment>MLP Studio network</comment>
    <icon name="mlp-studio"/>
    <!-- Weightier than the audio format with the same ending. -->
    <glob pattern="*.mlp" weight="60"/>
  </mime-type>
  <mime-type type="application/x-mlp-studio-lesson">
    <comment>MLP Studio lesson</comment>
    <icon name="mlp-studio"/>
    <glob pattern="*.lesson"/>
  </mime-type>
</mime-info>
