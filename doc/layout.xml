<doxygenlayout version="1.0">
  <navindex>
    <tab type="mainpage" visible="yes" title="Overview"/>
    <tab type="pages" visible="yes" title="Manual" intro="Start with the tutorial."/>
    <tab type="modules" visible="yes" title="Reference" intro="The API, unit by unit."/>
    <tab type="globals" visible="yes" title="Index" intro="Every function, type and macro."/>
  </navindex>
  <group>
    <detaileddescription title="Overview"/>
    <memberdecl>
      <nestedgroups visible="yes" title="Sections"/>
      <classes visible="yes" title="Structs"/>
      <typedefs title="Types"/>
      <enums title=""/>
      <functions title=""/>
      <defines title=""/>
      <variables title=""/>
      <membergroups visible="yes"/>
    </memberdecl>
    <memberdef>
      <typedefs title="Types"/>
      <enums title="Enumerations"/>
      <functions title="Functions"/>
      <defines title="Macros"/>
      <variables title="Variables"/>
    </memberdef>
  </group>
</doxygenlayout>
